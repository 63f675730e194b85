// Edits a segment's content and then gives it right checksums, so that its readers see the damage.

#include <array>

#include "fuzzer.h"
#include "index/column_reader.h"
#include "index/predicate.h"
#include "index/segment_writer.h"
#include "sample_rows.h"

namespace hermod::fuzz {
namespace {

using namespace index;

/// The content of its two files, back to back.
struct Sample {
  Sample() {
    const Doclist rows = sample_rows(kBlockRows + 100);
    for (const DocColumn& column : rows.columns) {
      schema.add({.name = std::to_string(column.id), .type = column.type});
    }
    storage::MemorySink segment;
    storage::MemorySink text;
    build_segment(std::array{&rows}, {schema, {}, segment, text, 1});
    add_content(std::move(text.bytes));
    text_bytes = content.size();
    add_content(std::move(segment.bytes));
  }

  void add_content(Bytes whole_file) {
    const storage::PagedFile file("sample", std::move(whole_file));
    content.append(storage::PageCursor(file).read(0, file.content_size()));
  }

  Schema schema;
  Bytes content;
  std::size_t text_bytes = 0;
};

storage::PagedFilePtr file_of(std::string_view content) {
  storage::MemorySink sink;
  storage::PagedWriter writer(sink);
  writer.append(content);
  writer.finish();
  return std::make_shared<storage::PagedFile>("edited", std::move(sink.bytes));
}

/// The first blocks are enough, however many rows the footer claims.
BlockNumber blocks_to_visit(const Segment& segment) {
  return std::min<BlockNumber>(segment.block_count(), 3);
}

/// Strings cost by the row, so only some are visited.
RowMask rows_to_visit(const Segment& segment, BlockNumber block, Type type) {
  RowMask rows;
  for (std::uint32_t row = 0; row < segment.rows_in(block); row += 47) {
    rows.set(row);
  }
  return is_string(type) ? rows : RowMask::first(segment.rows_in(block));
}

void read(const Segment& segment, Type type, ColumnReader reader) {
  Selection rows;
  for (BlockNumber block = 0; block < blocks_to_visit(segment); ++block) {
    rows.assign(rows_to_visit(segment, block, type));
    reader.read(block, rows).value_at(rows.size() - 1);
    reader.fetch(std::array{block * kBlockRows + segment.rows_in(block) / 2}).value_at(0);
  }
}

void run(const Segment& segment, Type type, const PredicatePtr& predicate) {
  const std::unique_ptr<Matcher> matcher = predicate->open();
  for (BlockNumber block = 0; block < blocks_to_visit(segment); ++block) {
    RowMask rows = rows_to_visit(segment, block, type);
    matcher->keep_matches(block, rows);
  }
}

void use_column(const SegmentPtr& owner, ColumnId id, Type type) {
  static const SearchQuery query = SearchQuery::parse(R"("disk 7" OR "label 1"* OR 000a)");
  static const std::array<std::string, 2> wanted = {"000a", "label 3"};
  const Segment& segment = *owner;
  read(segment, type, {segment, id, type, open_dictionary(owner, id)});
  if (is_string(type)) {
    run(segment, type, string_in_set(segment, id, wanted));
    run(segment, type, search(segment, std::array{id}, query));
    run(segment, type, contains(segment, id, "isk 1", LetterCase::kExact));
  } else {
    run(segment, type, key_in_range(segment, id, type, {1, 500'000}));
    run(segment, type, key_in_set(segment, id, type, {0, 2001}));
  }
}

}  // namespace

void fuzz(std::string_view edits) {
  static const Sample sample;
  const Bytes content = edited(view_of(sample.content), edits);
  const SegmentPtr segment = std::make_shared<Segment>(
      file_of(view_of(content).substr(sample.text_bytes)),
      [&](TextFileId /*id*/) { return file_of(view_of(content).substr(0, sample.text_bytes)); });
  for (ColumnId id = 0; id < sample.schema.columns().size(); ++id) {
    const bool is_read = succeeds([&] { use_column(segment, id, sample.schema.type_of(id)); });
    HERMOD_CHECK(is_read || !edits.empty());
  }
}

}  // namespace hermod::fuzz
