#include "query/operator/window/window_functions.h"

#include <type_traits>

#include "query/operator/window/frame_aggregate.h"

namespace hermod::query {
namespace {

/// Where a row stands in its partition, counted from 0.
struct Standing {
  std::int64_t rows;
  std::int64_t position;
  std::int64_t first_peer;
  std::int64_t after_peers;
};

template <typename Compute>
Vector of_standings(const WindowPartitions& partitions, Compute compute) {
  using Result = std::invoke_result_t<Compute, Standing>;
  Vector results(std::is_same_v<Result, double> ? Type::kDouble : Type::kBigint, partitions.size());
  for (std::uint32_t row = 0; row < partitions.size(); ++row) {
    const RowRange all = partitions.partition_of(row);
    const RowRange peers = partitions.peers_of(row);
    results.mutable_values<Result>()[row] = compute(
        Standing{all.size(), row - all.begin, peers.begin - all.begin, peers.end - all.begin});
  }
  return results;
}

double share(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The first tiles take the rows that are left over, one each.
std::int64_t tile_of(const Standing& row, std::int64_t tiles) {
  const std::int64_t small = row.rows / tiles;
  const std::int64_t large_tiles = row.rows % tiles;
  const bool in_large = row.position < large_tiles * (small + 1);
  return 1 + (in_large ? row.position / (small + 1) : (row.position - large_tiles) / small);
}

/// For each row, the argument in row number `call.number` of a range: from 1, or back from -1.
template <typename RangeOf>
Vector pick_values(const WindowCall& call, const WindowPartitions& partitions, RangeOf range_of) {
  const Vector values = partitions.evaluate(call.argument);
  Buffer<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < partitions.size(); ++row) {
    if (!call.ignores_nulls || !values.is_null(row)) {
      rows.push_back(row);
    }
  }
  const RowSubset candidates(std::move(rows), partitions.size());
  VectorBuilder results(call.type);
  for (std::uint32_t row = 0; row < partitions.size(); ++row) {
    const RowRange range = candidates.members_in(range_of(row));
    if (std::abs(call.number) > range.size()) {
      results.add_null();
    } else {
      results.add(values, candidates.row_of(call.number < 0 ? range.end + call.number
                                                            : range.begin + call.number - 1));
    }
  }
  return results.finish();
}

Vector shifted_values(const WindowCall& call, const WindowPartitions& partitions) {
  return pick_values(call, partitions, [&](std::uint32_t row) {
    const RowRange all = partitions.partition_of(row);
    return call.number < 0 ? RowRange{all.begin, row} : RowRange{row + 1, all.end};
  });
}

}  // namespace

Vector compute_window_call(const WindowCall& call, const WindowPartitions& partitions,
                           QueryContext& context) {
  switch (call.kind) {
    case WindowKind::kRowNumber:
      return of_standings(partitions, [](Standing row) { return row.position + 1; });
    case WindowKind::kRank:
      return of_standings(partitions, [](Standing row) { return row.first_peer + 1; });
    case WindowKind::kDenseRank:
      return of_standings(partitions, [rank = std::int64_t{0}](Standing row) mutable {
        rank = row.position == 0 ? 0 : rank;
        return rank += row.position == row.first_peer ? 1 : 0;
      });
    case WindowKind::kPercentRank:
      return of_standings(partitions,
                          [](Standing row) { return share(row.first_peer, row.rows - 1); });
    case WindowKind::kCumulativeShare:
      return of_standings(partitions,
                          [](Standing row) { return share(row.after_peers, row.rows); });
    case WindowKind::kTile:
      return of_standings(partitions, [&](Standing row) { return tile_of(row, call.number); });
    case WindowKind::kShifted:
      return shifted_values(call, partitions);
    case WindowKind::kNthValue:
      return pick_values(
          call, partitions,
          [frames = partitions.frames(call.frame)](std::uint32_t row) { return frames[row]; });
    case WindowKind::kAggregate:
      break;
  }
  return aggregate_frames(call, partitions, context);
}

}  // namespace hermod::query
