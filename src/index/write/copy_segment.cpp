#include <algorithm>
#include <numeric>

#include "index/segment_writer.h"
#include "index/write/column_writer.h"

namespace hermod::index {
namespace {

/// Returns where the bytes now lie. Nothing else may be written meanwhile.
proto::Section copy_range(const storage::PagedFile& file, proto::Section range, SectionWriter& to,
                          const SegmentTarget& target) {
  SectionCursor from(file, range);
  range.set_offset(to.append({}).offset());
  for (std::uint64_t done = 0; done < range.length(); done += storage::kPageBytes) {
    target.checkpoint();
    to.append(from.read(done, std::min<std::uint64_t>(storage::kPageBytes, range.length() - done)));
  }
  return range;
}

void copy_text(const Segment& source, proto::SegmentFooter& footer, SegmentSinks& files,
               const SegmentTarget& target) {
  for (proto::Column& column : *footer.mutable_columns()) {
    for (proto::StringRun& run : *column.mutable_runs()) {
      const storage::PagedFile& text = *source.text_file(run.file_id());
      *run.mutable_chunks() = copy_range(text, run.chunks(), files.text, target);
      *run.mutable_index() = copy_range(text, run.index(), files.text, target);
      run.set_file_id(files.text_file_id);
    }
  }
  for (proto::SegmentFooter& copy : *footer.mutable_copies()) {
    copy_text(source, copy, files, target);
  }
}

void renumber(proto::Column& column, std::uint32_t row_count, std::int64_t first,
              SegmentSinks& files) {
  RowValues<std::int64_t> numbers{ValueRows(row_count), Buffer<std::int64_t>(row_count)};
  std::iota(numbers.values.begin(), numbers.values.end(), first);
  proto::Column written = write_number_column(Type::kBigint, numbers, files);
  written.set_id(column.id());
  written.set_type(column.type());
  column = std::move(written);
}

}  // namespace

void copy_segment(const Segment& source, Renumbering renumbering, const SegmentTarget& target) {
  SegmentSinks files{SectionWriter(target.segment_file), SectionWriter(target.text_file),
                     target.text_file_id};
  const proto::Section stored_footer = find_footer(*source.file());
  proto::SegmentFooter footer = parse_footer(*source.file(), stored_footer);

  proto::Section sections;
  sections.set_length(stored_footer.offset());
  copy_range(*source.file(), sections, files.segment, target);
  copy_text(source, footer, files, target);
  for (proto::Column& column : *footer.mutable_columns()) {
    if (column.id() == renumbering.column) {
      renumber(column, source.row_count(), renumbering.first, files);
    }
  }
  finish_segment(footer, files);
}

}  // namespace hermod::index
