#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/ordered_key.h"
#include "query/order/row_shape.h"

namespace hermod::query {

/// The rows whose value in one of the scan's columns lies in a range, or is NULL.
struct KeyWindow {
  std::size_t column = 0;
  KeyRange keys;
  bool takes_nulls = false;
};

/// The part of a scan that has to be ordered to find a job's wanted rows.
struct ScanPart {
  /// All rows if there is none.
  std::optional<KeyWindow> window;
  /// Counted from the part's first row.
  sort::Ranks wanted;
  /// No fewer than there are.
  std::uint64_t rows = 0;
};

ScanPart whole_scan(const OrderJob& job);

/// Selects instead of sorting: counts the rows by their leading key, in a pass or a few that keep
/// nothing, and leaves out the keys that lie wholly before the OFFSET or past the LIMIT. Gives the
/// whole scan unless the leading key is a number column or a rising function of one.
ScanPart narrow_scan(const OrderJob& job);

/// References pay if few of the part's rows come out, and have columns beside their keys.
Payload choose_payload(const OrderJob& job, const ScanPart& part);

}  // namespace hermod::query
