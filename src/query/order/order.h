#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "query/context.h"
#include "query/expression/expression.h"
#include "query/operator/operator.h"
#include "sort/ordering.h"

namespace hermod::query {

struct OrderKey {
  /// Over the input's columns.
  ExpressionPtr expression;
  sort::Ordering ordering;
};

enum class OrderOutput : std::uint8_t {
  kRows,
  /// Each row's place in the scan, and then its keys. Only directly over a scan, and not under
  /// plan=plain.
  kReferences,
};

struct OrderRequest {
  /// At least one.
  std::vector<OrderKey> keys;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> limit;
  OrderOutput output = OrderOutput::kRows;
};

/// ORDER BY with its OFFSET and LIMIT. The output has the input's columns. Directly over a scan it
/// has the most strategies to choose from, and reads other columns only for the rows it returns.
/// `context` is the one that it will run in: the choice, which EXPLAIN shows, depends on it.
OperatorPtr make_order(OperatorPtr input, OrderRequest request, QueryContext& context);

}  // namespace hermod::query
