#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/vector.h"
#include "index/format/sections.h"
#include "index/segment_writer.h"

namespace hermod::index {

/// The files of a segment that is being written. Any thread may add sections.
struct SegmentSinks {
  SectionWriter segment;
  SectionWriter text;
  TextFileId text_file_id;
};

/// How a build or a merge comes by its columns. Both are called from several threads.
struct ColumnMakers {
  /// Writes a column but for its word index. A column with no value has no `numbers`.
  std::function<proto::Column(ColumnId, SegmentSinks&)> write_values;
  std::function<proto::Terms(ColumnId, SegmentSinks&)> write_words;
};

/// The rows of a build or a merge, in the order of its input.
struct InputRows {
  /// Where each goes in the new segment.
  const RowMap& places;
  /// One column. Each of its strings is followed by kBufferPadding readable bytes.
  std::function<Vector(ColumnId)> read;
};

/// Describes columns that are written, and listed in rising order. Leaves out those with no value.
proto::SegmentFooter footer_of(std::uint32_t row_count, std::span<const SortColumn> order,
                               std::span<const ColumnId> columns,
                               std::vector<proto::Column> written, const Schema& schema);

/// Writes the columns, which are listed in rising order, in parallel; then the copies for the
/// target's indexes, and the footer.
void write_segment(const InputRows& rows, std::span<const ColumnId> columns,
                   const ColumnMakers& makers, const SegmentTarget& target);

/// Writes the footer, and ends both files.
void finish_segment(const proto::SegmentFooter& footer, SegmentSinks& files);

}  // namespace hermod::index
