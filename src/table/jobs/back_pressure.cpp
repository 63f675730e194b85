#include "table/jobs/back_pressure.h"

#include <algorithm>

namespace hermod::table {
namespace {

using namespace std::chrono_literals;

/// A larger buffer would take too long to index for its rows to be fresh.
constexpr std::size_t kLargestBufferBytes = 96 << 20;
constexpr auto kLongestWait = 10s;
/// Leaves a flush that was hastened the time to show that the disk works again.
constexpr auto kLongestWaitWhileFlushesFail = 1s;
/// Memory is also freed by what sends no signal, such as the end of a request.
constexpr auto kPollInterval = 10ms;
constexpr auto kHastenInterval = 200ms;
constexpr auto kBulkLoadPause = 1s;

}  // namespace

BackPressure::BackPressure(MemoryBudget& ingest, Scheduler& scheduler, const Clock& clock,
                           JobMode mode)
    : unflushed_(ingest.limit() / 2, &ingest), scheduler_(scheduler), clock_(clock), mode_(mode) {}

std::size_t BackPressure::full_buffer_bytes() const {
  return std::min(unflushed_.limit() / 4, kLargestBufferBytes);
}

void BackPressure::wait_until(const std::function<bool()>& has_room) {
  const Clock::Instant began = clock_.now();
  while (!has_room()) {
    if (is_memory_short()) {
      hasten_flushes();
    }
    if (mode_ == JobMode::kManual && scheduler_.run_due_job()) {
      continue;
    }
    std::unique_lock lock(mutex_);
    const auto waited = mode_ == JobMode::kManual ? kLongestWait : clock_.now() - began;
    if (flush_failure_ && waited >= kLongestWaitWhileFlushesFail) {
      throw Error(*flush_failure_);
    }
    if (waited >= kLongestWait) {
      fail(ErrorCode::kOverloaded,
           "rows arrive faster than they can be indexed and flushed. Send this batch again in a "
           "moment, or give the server more --memory");
    }
    progressed_.wait_for(lock, kPollInterval);
  }
}

void BackPressure::hasten_flushes() {
  const Clock::Instant now = clock_.now();
  if (now >= last_hastened_.load() + kHastenInterval) {
    last_hastened_ = now;
    scheduler_.hasten(JobKind::kFlush);
  }
}

void BackPressure::note_progress() {
  progressed_.notify_all();
}

void BackPressure::note_flush(std::optional<Error> failure) {
  const std::lock_guard lock(mutex_);
  flush_failure_ = std::move(failure);
  progressed_.notify_all();
}

bool BackPressure::is_bulk_loading() const {
  return clock_.now() < last_bulk_commit_.load() + kBulkLoadPause;
}

}  // namespace hermod::table
