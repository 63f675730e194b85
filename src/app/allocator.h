#pragma once

namespace hermod::app {

/// Call once, first of all.
void tune_allocator();

/// Gives up the free blocks that the calling thread keeps at hand, which add up over many idle
/// ones.
void release_thread_cache();

}  // namespace hermod::app
