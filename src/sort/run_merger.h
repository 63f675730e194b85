#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/thread_pool.h"
#include "sort/batch_stream.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// What a sort or a merge is asked for.
struct SortRequest {
  std::vector<SortKey> keys;
  /// So many leading columns are returned. The others serve only as keys.
  std::size_t output_columns = 0;
  Ranks wanted;
  Workers workers;
};

/// Rows that are in order already.
struct Run {
  BatchStreamPtr rows;
  /// One value that no row's leading key comes before. With it, the run is not read, and takes no
  /// memory, until the merge has come that far.
  std::optional<Vector> floor;
};

/// A k-way merge; ties come in the order of their runs. It holds a batch or two of each run that
/// is under way, and a few times the rows that next() is asked for.
BatchStreamPtr merge_runs(std::vector<Run> runs, SortRequest request);

}  // namespace hermod::sort
