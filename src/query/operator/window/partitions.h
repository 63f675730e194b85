#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vector.h"
#include "query/operator/window/window.h"

namespace hermod::query {

/// The rows from `begin` up to, but without, `end`.
struct RowRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

/// Whether two rows have equal keys, NULL being equal to NULL.
bool same_keys(std::span<const Vector> left, std::size_t left_row, std::span<const Vector> right,
               std::size_t right_row);

/// One or more whole partitions, in the window's order.
class WindowPartitions {
 public:
  /// Borrows both.
  WindowPartitions(const Batch& rows, const WindowRequest& request);

  const Batch& rows() const { return rows_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(rows_.row_count); }
  Vector evaluate(const ExpressionPtr& expression) const;

  RowRange partition_of(std::uint32_t row) const { return partitions_[row]; }
  /// The rows of the partition that the order does not tell from this one.
  RowRange peers_of(std::uint32_t row) const { return peers_[row]; }
  /// One for each row. It may be empty.
  Buffer<RowRange> frames(const WindowFrame& frame) const;

 private:
  enum class Side : std::uint8_t { kStart, kEnd };

  Buffer<std::uint32_t> bounds(const WindowBound& bound, sql::FrameUnit unit, Side side) const;
  std::uint32_t find_key(RowRange partition, OrderedKey sought, Side side) const;

  const Batch& rows_;
  const WindowRequest& request_;
  std::vector<Vector> order_keys_;
  Buffer<RowRange> partitions_;
  Buffer<RowRange> peers_;
};

/// Some of the rows, numbered from 0 among themselves.
class RowSubset {
 public:
  /// `members` rise, and are below `row_count`.
  RowSubset(Buffer<std::uint32_t> members, std::uint32_t row_count);

  std::uint32_t row_of(std::size_t member) const { return members_[member]; }
  RowRange members_in(RowRange rows) const { return {before_[rows.begin], before_[rows.end]}; }

 private:
  Buffer<std::uint32_t> members_;
  Buffer<std::uint32_t> before_;
};

}  // namespace hermod::query
