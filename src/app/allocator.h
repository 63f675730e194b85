#pragma once

#include <cstddef>

namespace hermod::app {

/// Call once, first of all.
void tune_allocator();

/// Where memory is plentiful, keeps freed pages for longer, which spares a bulk load or a large
/// query most of its page faults. They are outside every budget, so a low ceiling cannot afford it.
void fit_allocator_to(std::size_t ceiling_bytes);

/// Returns every free page to the system.
void release_free_pages();

/// Gives up the free blocks that the calling thread keeps at hand, which add up over many idle
/// ones.
void release_thread_cache();

}  // namespace hermod::app
