#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/memory_budget.h"
#include "table/database.h"
#include "table/jobs/scheduler.h"

namespace hermod::table {

/// Keeps writers from running ahead of commits and flushes. Any thread may call.
class BackPressure {
 public:
  BackPressure(MemoryBudget& ingest, Scheduler& scheduler, const Clock& clock, JobMode mode);

  /// Counts all that only a commit or a flush frees: buffers, segments in RAM, keys and replies.
  /// It is half of the ingest budget, so that requests in flight cannot keep writers out.
  MemoryBudget& unflushed() { return unflushed_; }
  /// A buffer of this size is committed at once.
  std::size_t full_buffer_bytes() const;

  bool is_memory_short() const { return unflushed_.used() > unflushed_.limit() / 4 * 3; }

  /// Waits until `has_room`, hastening flushes if memory is short. In the end it throws
  /// kOverloaded, or why flushes fail.
  void wait_until(const std::function<bool()>& has_room);
  /// Makes every table's flush due. Calls in quick succession count as one.
  void hasten_flushes();

  void note_progress();
  /// With why it failed, if it did.
  void note_flush(std::optional<Error> failure);

  /// Merges keep out of the way of a bulk load.
  void note_bulk_commit() { last_bulk_commit_ = clock_.now(); }
  bool is_bulk_loading() const;

 private:
  MemoryBudget unflushed_;
  Scheduler& scheduler_;
  const Clock& clock_;
  const JobMode mode_;
  std::atomic<Clock::Instant> last_hastened_{Clock::Instant::min()};
  std::atomic<Clock::Instant> last_bulk_commit_{Clock::Instant::min()};

  std::mutex mutex_;
  std::condition_variable progressed_;
  std::optional<Error> flush_failure_;
};

}  // namespace hermod::table
