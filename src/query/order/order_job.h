#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "query/order/order.h"
#include "query/scan/table_scan.h"
#include "sort/sorter.h"

namespace hermod::query {

/// One ORDER BY, as its strategies see it.
struct OrderJob {
  QueryContext& context;
  Operator& input;
  /// Not null if the input is a scan that a strategy may drive itself.
  TableScan* scan;
  std::span<const OrderKey> keys;
  sort::Ranks wanted;
  /// Whether the scan reads the sorted copies of a covering index.
  bool reads_index = false;
  OrderOutput output = OrderOutput::kRows;

  /// From the scan's footers, so no fewer than there are.
  std::uint64_t scan_rows() const;
  /// A guess at the memory for one row of the input and its keys.
  std::size_t row_bytes() const;
  /// How much of a stream to hold at a time.
  std::size_t step_bytes() const;
  sort::SortResources sort_resources() const;
};

}  // namespace hermod::query
