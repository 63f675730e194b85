#include "app/allocator.h"

#ifdef HERMOD_JEMALLOC

#include <fmt/core.h>
#include <jemalloc/jemalloc.h>
#include <sys/types.h>

#include <string>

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

void fit_allocator_to(std::size_t ceiling_bytes) {
  constexpr std::size_t kPlentifulBytes = std::size_t{4} << 30;
  if (ceiling_bytes < kPlentifulBytes) {
    return;
  }
  ssize_t milliseconds = 10'000;
  mallctl("arenas.dirty_decay_ms", nullptr, nullptr, &milliseconds, sizeof milliseconds);
  unsigned arenas = 0;
  std::size_t size = sizeof arenas;
  mallctl("arenas.narenas", &arenas, &size, nullptr, 0);
  // Those that do not exist yet refuse, and will take the default above.
  for (unsigned arena = 0; arena < arenas; ++arena) {
    const std::string setting = fmt::format("arena.{}.dirty_decay_ms", arena);
    mallctl(setting.c_str(), nullptr, nullptr, &milliseconds, sizeof milliseconds);
  }
}

void release_free_pages() {
  const std::string command = fmt::format("arena.{}.purge", MALLCTL_ARENAS_ALL);
  mallctl(command.c_str(), nullptr, nullptr, nullptr, 0);
}

void release_thread_cache() {
  mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0);
}

}  // namespace hermod::app

#else

void hermod::app::tune_allocator() {}
void hermod::app::fit_allocator_to(std::size_t /*ceiling_bytes*/) {}
void hermod::app::release_free_pages() {}
void hermod::app::release_thread_cache() {}

#endif
