#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/schema.h"
#include "base/vector.h"
#include "index/block_set.h"
#include "index/segment.h"
#include "query/context.h"
#include "query/operator/operator.h"

namespace hermod::query {

class ScanReader;
struct Expression;
struct ScanRequest;
struct SegmentFilter;
struct SegmentState;

/// A position among the segments that a scan has left after pruning.
using SegmentIndex = std::uint32_t;

struct RowRef {
  SegmentIndex segment = 0;
  index::RowNumber row = 0;

  auto operator<=>(const RowRef&) const = default;
};

/// The candidate blocks among a few neighbouring ones: what one worker takes at a time.
struct Morsel {
  SegmentIndex segment = 0;
  /// Rising; never empty.
  std::span<const index::BlockNumber> blocks;
};

/// One query's access to the rows of one table that pass its filter. It serves the plain stream of
/// batches and the operators that have a better way. A `column` is a position among the scan's
/// output columns. Any thread may call.
class TableScan {
 public:
  /// Prunes by footers and reads nothing. Borrows both arguments.
  TableScan(const ScanRequest& request, QueryContext& context);
  ~TableScan();

  QueryContext& context() const { return context_; }

  std::size_t column_count() const;
  /// To compare with Segment::order(), or to make an index::ColumnReader of one's own.
  ColumnId column_id(std::size_t column) const;
  Type type(std::size_t column) const;

  /// Best tier first; within a tier oldest first, or newest first under a bare LIMIT.
  SegmentIndex segment_count() const;
  const index::Segment& segment(SegmentIndex segment) const;
  std::optional<std::uint32_t> tier(SegmentIndex segment) const;
  /// From the footer: it counts deleted rows and those that fail the filter.
  index::ColumnSummary summary(SegmentIndex segment, std::size_t column) const;

  /// No other block has a match. The first call for a segment looks the filter's terms up, so do
  /// not ask about a segment that its summary rules out.
  const index::BlockSet& candidates(SegmentIndex segment);
  /// Whether no row is deleted and all pass the filter, so that footers and block headers are
  /// exact. Never so under plan=plain. Costs what candidates() does.
  bool keeps_every_row(SegmentIndex segment);

  /// The one that all of this scan's vectors of the column use. Null unless the layout is kLabels,
  /// and under plan=plain.
  std::shared_ptr<const Dictionary> dictionary(SegmentIndex segment, std::size_t column);
  /// Lets go of a finished segment's dictionaries and the terms that they have loaded. Later
  /// readers get new ones, with the same labels.
  void release_dictionaries(SegmentIndex segment);

  /// The reader of one worker. Only that worker may use it.
  ScanReader& reader(std::size_t worker);

  /// Visits every candidate block, on as many workers as the work is worth, until a visit returns
  /// kEnough. The reader is the worker's, opened on the morsel's segment. Each worker meets
  /// segments and blocks in rising order. Checks for time-outs and cancellation.
  using MorselVisitor = std::function<Flow(std::size_t worker, ScanReader&, const Morsel&)>;
  void for_each_morsel(const MorselVisitor& visit);
  /// The same over some segments, taken in the given order.
  void for_each_morsel(std::span<const SegmentIndex> segments, const MorselVisitor& visit);

  /// Late materialisation: any rows, in any order, repeated or not. The vectors are flat, and in
  /// the order of `rows`. May use several workers, but none of their readers.
  Batch fetch(std::span<const RowRef> rows, std::span<const std::size_t> columns);
  /// Every output column.
  Batch fetch(std::span<const RowRef> rows);

  /// Where the segment stands in the table's snapshot.
  std::size_t snapshot_position(SegmentIndex segment) const;
  /// Adds what the readers have examined to the query's statistics. No reader may be at work.
  void report_stats();

 private:
  friend class ScanReader;

  const SegmentFilter& filter(SegmentIndex segment);
  void prepare(SegmentState& state);
  void prepare_first_or_later(std::span<const SegmentIndex> segments);

  const ScanRequest& request_;
  QueryContext& context_;
  /// The request's, restated where that helps the index.
  std::vector<std::shared_ptr<const Expression>> conditions_;
  std::vector<std::unique_ptr<SegmentState>> segments_;
  std::vector<std::unique_ptr<ScanReader>> readers_;
};

}  // namespace hermod::query
