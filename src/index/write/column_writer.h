#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "index/format/row_values.h"
#include "index/format/terms.h"
#include "index/write/segment_sinks.h"

namespace hermod::index {

// These choose a column's layout and filter from its values, and write it. With no value they
// write nothing, and return an empty description.

proto::Column write_number_column(Type type, const RowValues<std::int64_t>& slots,
                                  SegmentSinks& files);

/// The strings must be followed by kBufferPadding readable bytes.
proto::Column write_string_column(Type type, const RowValues<std::string_view>& strings,
                                  SegmentSinks& files);

/// Every term is used by some label.
proto::Column write_label_column(const RowValues<std::int64_t>& labels, TermWriter& terms,
                                 SegmentSinks& files);

/// All of a kStored column but its runs. `hashes` are those of the strings, or empty for TEXT,
/// which is found by its words.
proto::Column write_stored_column(const RowValues<std::int64_t>& places,
                                  std::span<const std::int64_t> hashes, SegmentSinks& files);

/// Whether a dictionary would repeat the column and save nothing, as for trace ids.
bool is_nearly_unique(std::size_t distinct, std::size_t values);

}  // namespace hermod::index
