#pragma once

#include <optional>
#include <span>
#include <string>

#include "query/context.h"
#include "query/order/order.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// A scan of the same rows, from the sorted copies that segments carry for a covering index.
struct IndexScan {
  std::string index_name;
  ScanRequest request;
};

/// The index that has all of a scan's columns and the most of an order's keys, if it has more of
/// them than the table itself, and the filter does not leave the table far less to read.
std::optional<IndexScan> find_index_scan(const ScanRequest& scan, std::span<const OrderKey> keys,
                                         const QueryContext& context);

}  // namespace hermod::query
