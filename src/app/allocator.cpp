#include "app/allocator.h"

#ifdef HERMOD_JEMALLOC

#include <jemalloc/jemalloc.h>

#include <cstddef>

// Freed pages serve the next batch or query for about a second, and then a background thread
// returns them to the system, whichever thread took or freed them. That holds for blocks of any
// size, so that none is faulted in again each time. An arena a core keeps those pages in few pools.
const char* malloc_conf =
    "background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0,narenas_ratio:1,"
    "oversize_threshold:1073741824";

namespace hermod::app {

void tune_allocator() {
  // The first arena is made before the threshold above is read.
  std::size_t threshold = 0;
  std::size_t size = sizeof threshold;
  mallctl("opt.oversize_threshold", &threshold, &size, nullptr, 0);
  mallctl("arena.0.oversize_threshold", nullptr, nullptr, &threshold, size);
}

void release_thread_cache() {
  mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0);
}

}  // namespace hermod::app

#else

void hermod::app::tune_allocator() {}
void hermod::app::release_thread_cache() {}

#endif
