#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "query/aggregate/aggregate_call.h"
#include "query/operator/operator.h"
#include "query/order/order.h"
#include "sql/expression.h"

namespace hermod::query {

enum class WindowKind : std::uint8_t {
  kRowNumber,
  kRank,
  kDenseRank,
  kPercentRank,
  kCumulativeShare,
  kTile,      ///< Which of `number` equal parts of its partition the row is in.
  kShifted,   ///< The argument, `number` rows later.
  kNthValue,  ///< The argument in row `number` of the frame, counted from 1; -1 is the last.
  kAggregate,
};

struct WindowBound {
  sql::FrameEdge edge = sql::FrameEdge::kCurrentRow;
  /// At a distance under ROWS: so many rows after the current one, or before it if negative.
  std::int64_t rows = 0;
  /// At a distance under RANGE: the value that the one order key has there.
  ExpressionPtr key;
};

/// The rows of its partition that a row's result is computed from.
struct WindowFrame {
  sql::FrameUnit unit = sql::FrameUnit::kRange;
  WindowBound start = {sql::FrameEdge::kUnboundedPreceding};
  WindowBound end;
};

struct WindowCall {
  WindowKind kind = WindowKind::kRowNumber;
  Type type = Type::kBigint;
  /// For EXPLAIN.
  std::string name;
  ExpressionPtr argument;
  std::int64_t number = 0;
  bool ignores_nulls = false;
  /// With DISTINCT, the frame must start where its partition does.
  std::optional<AggregateCall> aggregate;
  WindowFrame frame;
};

/// Calls that share their partitions and their order. Expressions are over the input's columns.
struct WindowRequest {
  std::vector<ExpressionPtr> partition_keys;
  std::vector<OrderKey> order_keys;
  std::vector<WindowCall> calls;

  void for_each_expression(const std::function<void(ExpressionPtr&)>& visit);
};

/// The input's columns, then one for each call. The rows are sorted as by ORDER BY, on disk if
/// need be; each partition must then fit in memory.
OperatorPtr make_window(OperatorPtr input, WindowRequest request, QueryContext& context);

}  // namespace hermod::query
