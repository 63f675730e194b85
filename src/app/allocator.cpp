#include "app/allocator.h"

#ifdef HERMOD_MIMALLOC
#include <mimalloc.h>
#endif

namespace hermod::app {

#ifdef HERMOD_MIMALLOC

void tune_allocator() {
  // Freed pages wait this long for the next batch or query before they go back to the system.
  constexpr long kKeepFreedMilliseconds = 250;
  mi_option_set_default(mi_option_decommit_delay, kKeepFreedMilliseconds);
}

void release_free_memory() {
  mi_collect(true);
}

#else

void tune_allocator() {}
void release_free_memory() {}

#endif

}  // namespace hermod::app
