#pragma once

#include <atomic>
#include <mutex>

#include "table/jobs/merge.h"

namespace hermod::table {

struct ArrangeJob;

/// Chooses and runs the merges of one table. Any thread may call.
class Merger {
 public:
  using Lock = std::unique_lock<std::mutex>;

  enum class Progress {
    kNothingToDo,
    kMerged,
    /// It gave way to a bulk load or to a statement.
    kPutOff,
  };

  Merger(Environment& environment, SegmentList& segments)
      : environment_(environment), segments_(segments) {}

  /// Runs every merge in RAM that is worth its while.
  void merge_in_ram();
  /// Runs one merge on disk, on this thread alone.
  Progress merge_on_disk();

  /// Abandons a background merge on disk, and keeps others from starting. Taken before the
  /// segment list's lock.
  Lock hold_merges();
  /// Merges each partition as far as the limits allow, and purges deleted rows.
  void optimize(const Lock& lock);
  /// Runs, on all cores, every merge that is worth its while, of local and remote segments alike.
  void finish_merges(const Lock& lock, const std::function<void()>& checkpoint);
  /// Rewrites the segments, but for those in RAM, that lack the copy for an index.
  void complete_indexes(const Lock& lock, const ArrangeJob& job);

 private:
  SegmentRun choose_among(const std::vector<SegmentRun>& groups, std::size_t least_segments);
  SegmentRun choose_on_disk();
  void replace_on_disk(SegmentRun inputs, const Workers& workers, std::function<void()> checkpoint);

  Environment& environment_;
  SegmentList& segments_;
  std::mutex mutex_;
  std::atomic<int> waiting_holders_ = 0;
};

}  // namespace hermod::table
