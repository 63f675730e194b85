#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "sort/sorter.h"
#include "sort/spill_file.h"

namespace hermod::sort {

/// The disk half of a Sorter: sorted runs in one file, merged in as many passes as memory demands.
class SpilledRuns {
 public:
  /// `room` is the memory that a run had, and that the merge may have in turn.
  SpilledRuns(SortRequest request, SortResources resources, std::size_t room);

  /// Writes the given rows, in the given order, as the next run.
  void add_run(const Batch& rows, std::span<const std::uint32_t> order);
  /// Call it once, last. The stream closes the file when it is destroyed.
  BatchStreamPtr merge();

 private:
  using Blocks = std::vector<SpillBlock>;

  std::size_t bytes_per_open_run() const;
  BatchStreamPtr open(std::span<Blocks> runs, SortRequest request) const;
  void merge_pass(std::size_t fan_in);

  const SortRequest request_;
  const SortResources resources_;
  const std::size_t room_;
  std::shared_ptr<SpillFile> file_;
  std::vector<Blocks> runs_;
  std::size_t column_count_ = 0;
  std::size_t block_rows_ = 0;
  std::size_t largest_block_bytes_ = 0;
};

}  // namespace hermod::sort
