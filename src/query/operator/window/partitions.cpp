#include "query/operator/window/partitions.h"

#include <algorithm>
#include <utility>

#include "query/expression/evaluator.h"
#include "sort/bisect.h"

namespace hermod::query {
namespace {

bool same_value(const Vector& left, std::size_t left_row, const Vector& right,
                std::size_t right_row) {
  if (left.is_null(left_row) || right.is_null(right_row)) {
    return left.is_null(left_row) == right.is_null(right_row);
  }
  return is_string(left.type()) ? left.string_at(left_row) == right.string_at(right_row)
                                : left.key_at(left_row) == right.key_at(right_row);
}

/// For each row, the unbroken run of rows that have its keys.
Buffer<RowRange> runs_of(std::span<const Vector> keys, std::uint32_t row_count) {
  Buffer<RowRange> runs;
  for (std::uint32_t begin = 0, end = 1; end <= row_count; ++end) {
    if (end == row_count || !same_keys(keys, begin, keys, end)) {
      runs.resize(end, {begin, end});
      begin = end;
    }
  }
  return runs;
}

}  // namespace

bool same_keys(std::span<const Vector> left, std::size_t left_row, std::span<const Vector> right,
               std::size_t right_row) {
  for (std::size_t key = 0; key < left.size(); ++key) {
    if (!same_value(left[key], left_row, right[key], right_row)) {
      return false;
    }
  }
  return true;
}

WindowPartitions::WindowPartitions(const Batch& rows, const WindowRequest& request)
    : rows_(rows), request_(request) {
  std::vector<Vector> keys;
  for (const ExpressionPtr& key : request.partition_keys) {
    keys.push_back(evaluate(key));
  }
  partitions_ = runs_of(keys, size());
  for (const OrderKey& key : request.order_keys) {
    keys.push_back(order_keys_.emplace_back(evaluate(key.expression)));
  }
  peers_ = runs_of(keys, size());
}

Vector WindowPartitions::evaluate(const ExpressionPtr& expression) const {
  return Evaluator(expression).evaluate(rows_);
}

Buffer<RowRange> WindowPartitions::frames(const WindowFrame& frame) const {
  const Buffer<std::uint32_t> starts = bounds(frame.start, frame.unit, Side::kStart);
  const Buffer<std::uint32_t> ends = bounds(frame.end, frame.unit, Side::kEnd);
  Buffer<RowRange> ranges(size());
  for (std::uint32_t row = 0; row < size(); ++row) {
    ranges[row] = {starts[row], std::max(starts[row], ends[row])};
  }
  return ranges;
}

Buffer<std::uint32_t> WindowPartitions::bounds(const WindowBound& bound, sql::FrameUnit unit,
                                               Side side) const {
  const bool is_unbounded = bound.edge == sql::FrameEdge::kUnboundedPreceding ||
                            bound.edge == sql::FrameEdge::kUnboundedFollowing;
  const auto side_of = [side](RowRange rows) {
    return side == Side::kStart ? rows.begin : rows.end;
  };
  const Vector sought = bound.key != nullptr ? evaluate(bound.key) : Vector();
  Buffer<std::uint32_t> found(size());
  for (std::uint32_t row = 0; row < size(); ++row) {
    const RowRange partition = partitions_[row];
    if (is_unbounded) {
      found[row] = side_of(partition);
    } else if (unit == sql::FrameUnit::kRows) {
      const std::int64_t wanted = side_of({row, row + 1}) + bound.rows;
      found[row] = std::clamp<std::int64_t>(wanted, partition.begin, partition.end);
    } else if (bound.key == nullptr || sought.is_null(row)) {
      found[row] = side_of(peers_[row]);
    } else {
      found[row] = find_key(partition, sought.key_at(row), side);
    }
  }
  return found;
}

/// The first row that does not precede the key, or for an end, the first that follows it.
std::uint32_t WindowPartitions::find_key(RowRange partition, OrderedKey sought, Side side) const {
  const Vector& keys = order_keys_.front();
  const sort::Ordering ordering = request_.order_keys.front().ordering;
  const auto is_passed = [&](std::uint32_t row) {
    if (keys.is_null(row)) {
      return ordering.nulls_first();
    }
    const OrderedKey key = keys.key_at(row);
    return key == sought ? side == Side::kEnd : (key < sought) != ordering.descending();
  };
  return sort::first_failing(partition.begin, partition.end, is_passed);
}

RowSubset::RowSubset(Buffer<std::uint32_t> members, std::uint32_t row_count)
    : members_(std::move(members)) {
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    before_.resize(members_[member] + 1, member);
  }
  before_.resize(row_count + 1, static_cast<std::uint32_t>(members_.size()));
}

}  // namespace hermod::query
