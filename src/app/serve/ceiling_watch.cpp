#include "app/serve/ceiling_watch.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "app/allocator.h"
#include "app/serve/machine.h"

namespace hermod::app {
namespace {

void watch_ceiling(const std::stop_token& stop, std::size_t ceiling_bytes, MemoryBudget& budget) {
  using namespace std::chrono_literals;
  const std::size_t near_ceiling = ceiling_bytes / 100 * 80;
  // More would leave too little for writes and queries.
  const std::size_t largest_charge = budget.limit() / 5;
  Reservation charge(budget);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never_notified;
  while (!stop.stop_requested()) {
    std::size_t resident = resident_bytes();
    if (resident > near_ceiling) {
      release_free_pages();
      resident = resident_bytes();
    }
    if (resident > near_ceiling) {
      charge.force_resize(std::min(charge.bytes() + resident - near_ceiling, largest_charge));
    } else {
      // Over some seconds, since a peak tends to come again.
      charge.force_resize(charge.bytes() / 100 * 99);
    }
    const auto pause = resident > ceiling_bytes / 2 ? 20ms : 250ms;
    never_notified.wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace

CeilingWatch::CeilingWatch(std::size_t ceiling_bytes, MemoryBudget& budget)
    : thread_(watch_ceiling, ceiling_bytes, std::ref(budget)) {}

}  // namespace hermod::app
