#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "sort/batches.h"
#include "sort/order_rows.h"
#include "sort/row_collector.h"
#include "sort/run_merger.h"

namespace hermod::sort {

class SpilledRuns;

/// What a sort may use.
struct SortResources {
  /// The sort takes most of what this has free, if it needs to. Must outlive the sorted stream.
  MemoryBudget* memory = nullptr;
  /// If empty, a sort that outgrows its memory fails with kMemoryLimit.
  std::string spill_directory;
  /// A run ends at this many rows, even if there is memory for more.
  std::size_t run_rows = kMaxOrderedRows;
  /// Called every so often. It stops the sort by throwing.
  std::function<void()> check_running = [] {};
};

enum class KeySpread {
  kAny,
  /// Worth trying a group sort on.
  kFewDistinct,
};

/// A stable sort of any number of rows. It works in memory for as long as the budget allows; past
/// that it writes sorted runs to a spill file and merges them.
class Sorter {
 public:
  Sorter(SortRequest request, SortResources resources, KeySpread spread = KeySpread::kAny);
  ~Sorter();

  /// Any thread may call.
  void add(Batch batch);
  /// Call it once, last. The stream takes over the memory and the files.
  BatchStreamPtr finish();

  /// How many runs were written; none if all was done in memory.
  std::size_t spilled_runs() const { return spilled_runs_; }
  /// The constructor's, unless the keys proved it wrong.
  KeySpread spread() const { return spread_; }

 private:
  /// What the terms of its labels will take once they are read, if each row brings a new one.
  std::size_t count_new_terms(const Batch& batch);
  bool try_make_room(std::size_t rows, std::size_t bytes);
  Permutation order(const Batch& rows, Ranks wanted);
  void spill();

  const SortRequest request_;
  const SortResources resources_;
  KeySpread spread_;

  std::mutex mutex_;
  Reservation reservation_;
  RowCollector pending_;
  /// For each dictionary of the pending rows.
  std::map<std::shared_ptr<const Dictionary>, std::size_t> counted_terms_;
  std::unique_ptr<SpilledRuns> spilled_;
  std::size_t spilled_runs_ = 0;
};

}  // namespace hermod::sort
