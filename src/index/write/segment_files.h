#pragma once

#include <functional>
#include <span>

#include "index/format/sections.h"
#include "index/segment_writer.h"

namespace hermod::index {

/// The files of a segment that is being written. Any thread may add sections.
struct SegmentFiles {
  SectionWriter segment;
  SectionWriter text;
  TextFileId text_file_id;
};

/// How a build or a merge comes by its columns. Both are called from several threads.
struct ColumnMakers {
  /// Writes a column but for its word index. A column with no value has no `numbers`.
  std::function<proto::Column(ColumnId, SegmentFiles&)> write_values;
  std::function<proto::Terms(ColumnId, SegmentFiles&)> write_words;
};

/// Writes the columns, which are listed in rising order, in parallel; then the footer.
void write_segment(std::uint32_t row_count, std::span<const ColumnId> columns,
                   const ColumnMakers& makers, const SegmentTarget& target);

}  // namespace hermod::index
