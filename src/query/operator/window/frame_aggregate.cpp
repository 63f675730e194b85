#include "query/operator/window/frame_aggregate.h"

#include <absl/container/flat_hash_set.h>

#include <numeric>
#include <utility>

#include "query/aggregate/accumulator/accumulator.h"
#include "query/aggregate/call_input.h"
#include "query/expression/sort_key.h"

namespace hermod::query {
namespace {

/// A node of the tree holds the state of so many nodes or rows below it.
constexpr std::uint32_t kFanOut = 8;
/// So many ranges are computed side by side, unless their states grow too large.
constexpr std::size_t kRangesAtATime = 1024;
constexpr std::size_t kStateBytesAtATime = 4 << 20;
constexpr std::size_t kPiecesAtATime = 8 << 10;

Buffer<std::uint32_t> numbers_below(std::size_t count) {
  Buffer<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Aggregates any ranges of rows, by a segment tree of saved states.
class RangeAggregator {
 public:
  RangeAggregator(const AggregateCall& call, Batch arguments, QueryContext& context)
      : call_(call),
        arguments_(std::move(arguments)),
        context_(context),
        memory_(context.memory()) {}

  Vector results_of(std::span<const RowRange> ranges) {
    std::uint64_t rows = 0;
    for (const RowRange range : ranges) {
      rows += range.size();
    }
    if (rows > 2 * kFanOut * arguments_.row_count) {
      build_tree();
    }
    VectorBuilder results(call_.type);
    aggregate(ranges, [&](GroupList groups) { results.add_all(accumulator_->finish(groups)); });
    return results.finish();
  }

 private:
  /// Rows, or nodes of one level, that are yet to be added to their groups.
  struct Pieces {
    Buffer<std::uint32_t> positions;
    Buffer<GroupNumber> groups;
  };

  void build_tree() {
    for (std::uint64_t width = kFanOut; width <= arguments_.row_count; width *= kFanOut) {
      std::vector<RowRange> nodes;
      for (std::uint64_t end = width; end <= arguments_.row_count; end += width) {
        nodes.push_back({static_cast<std::uint32_t>(end - width), static_cast<std::uint32_t>(end)});
      }
      VectorBuilder states(Type::kVarchar);
      aggregate(nodes, [&](GroupList groups) { states.add_all(accumulator_->save(groups)); });
      tree_bytes_ += states.allocated_bytes();
      levels_.push_back(states.finish());
    }
  }

  /// Calls `take` whenever the accumulator's groups hold the next few ranges.
  void aggregate(std::span<const RowRange> ranges, const std::function<void(GroupList)>& take) {
    pieces_.resize(levels_.size() + 1);
    while (!ranges.empty()) {
      accumulator_ = make_accumulator(call_);
      accumulator_->reserve(kRangesAtATime);
      GroupNumber group = 0;
      for (; group < std::min(ranges.size(), kRangesAtATime) && state_bytes() < kStateBytesAtATime;
           ++group) {
        cover(ranges[group], group);
      }
      add_pieces();
      take(numbers_below(group));
      ranges = ranges.subspan(group);
    }
  }

  /// Finds the fewest rows and nodes that make up the range.
  void cover(RowRange range, GroupNumber group) {
    for (std::size_t level = 0; range.size() > 0; ++level) {
      const bool is_top = level == levels_.size();
      while (range.size() > 0 && (is_top || range.begin % kFanOut != 0)) {
        queue(level, range.begin++, group);
      }
      while (range.size() > 0 && range.end % kFanOut != 0) {
        queue(level, --range.end, group);
      }
      range = {range.begin / kFanOut, range.end / kFanOut};
    }
  }

  void queue(std::size_t level, std::uint32_t position, GroupNumber group) {
    pieces_[level].positions.push_back(position);
    pieces_[level].groups.push_back(group);
    queued_bytes_ += level > 0 ? levels_[level - 1].string_at(position).size() : 0;
    if (pieces_[level].groups.size() == kPiecesAtATime || queued_bytes_ > kStateBytesAtATime) {
      add_pieces();
    }
  }

  void add_pieces() {
    context_.check_running();
    for (std::size_t level = 0; level < pieces_.size(); ++level) {
      auto& [positions, groups] = pieces_[level];
      const RowGroups rows{.row_count = groups.size(), .numbers = groups.data()};
      if (level > 0 && !groups.empty()) {
        accumulator_->merge(rows, levels_[level - 1].take(positions));
      } else if (!groups.empty()) {
        accumulator_->update(rows, arguments_.take(positions).columns);
      }
      positions.clear();
      groups.clear();
    }
    queued_bytes_ = 0;
    context_.reserve(memory_, tree_bytes_ + state_bytes(), "A window's aggregate",
                     "Use smaller partitions, or an approximate aggregate");
  }

  std::size_t state_bytes() const { return accumulator_->bytes_for(kRangesAtATime); }

  const AggregateCall& call_;
  const Batch arguments_;
  QueryContext& context_;
  Reservation memory_;
  /// The saved states of 8 rows each, of 64, and so on.
  std::vector<Vector> levels_;
  std::size_t tree_bytes_ = 0;
  AccumulatorPtr accumulator_;
  /// The rows first, then each level.
  std::vector<Pieces> pieces_;
  std::size_t queued_bytes_ = 0;
};

/// The positions, among `rows`, of those that are the first of their partition with their values.
Buffer<std::uint32_t> first_occurrences(const AggregateCall& call,
                                        const WindowPartitions& partitions,
                                        std::span<const std::uint32_t> rows) {
  const Vector values = partitions.evaluate(make_sort_key(call.arguments));
  absl::flat_hash_set<std::pair<std::uint32_t, std::string_view>> seen;
  Buffer<std::uint32_t> firsts;
  for (std::uint32_t position = 0; position < rows.size(); ++position) {
    const std::uint32_t row = rows[position];
    if (seen.emplace(partitions.partition_of(row).begin, values.string_at(row)).second) {
      firsts.push_back(position);
    }
  }
  return firsts;
}

/// The rows that count: their arguments, and then their numbers.
std::pair<Batch, Buffer<std::uint32_t>> counted_rows(const AggregateCall& call,
                                                     const WindowPartitions& partitions) {
  CallInput input(call);
  input.load(partitions.rows());
  const Buffer<std::uint32_t> all = numbers_below(partitions.size());
  const RowGroups taken = input.narrow({.row_count = all.size(), .numbers = all.data()});
  const std::span<const std::uint32_t> rows(taken.numbers, taken.row_count);
  Batch arguments{rows.size(), {input.arguments().begin(), input.arguments().end()}};
  if (call.duplicates == Duplicates::kKept) {
    return {std::move(arguments), Buffer<std::uint32_t>(rows)};
  }
  Buffer<std::uint32_t> firsts = first_occurrences(call, partitions, rows);
  arguments = arguments.take(firsts);
  for (std::uint32_t& first : firsts) {
    first = rows[first];
  }
  return {std::move(arguments), std::move(firsts)};
}

}  // namespace

Vector aggregate_frames(const WindowCall& call, const WindowPartitions& partitions,
                        QueryContext& context) {
  auto [arguments, rows] = counted_rows(*call.aggregate, partitions);
  const RowSubset counted(std::move(rows), partitions.size());
  // Neighbours often share their frame, which is then computed once.
  Buffer<RowRange> ranges;
  Buffer<std::uint32_t> range_of_row;
  for (const RowRange frame : partitions.frames(call.frame)) {
    if (const RowRange range = counted.members_in(frame);
        ranges.empty() || ranges.back() != range) {
      ranges.push_back(range);
    }
    range_of_row.push_back(static_cast<std::uint32_t>(ranges.size() - 1));
  }
  RangeAggregator aggregator(*call.aggregate, std::move(arguments), context);
  return aggregator.results_of(ranges).take(range_of_row);
}

}  // namespace hermod::query
