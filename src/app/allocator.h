#pragma once

namespace hermod::app {

/// Call once, first of all.
void tune_allocator();

/// Returns to the system what the calling thread's heap holds free. A heap is only tidied by its
/// own thread, so one that has gone idle would otherwise keep its peak.
void release_free_memory();

}  // namespace hermod::app
