#include <algorithm>
#include <set>

#include "index/column_reader.h"
#include "index/format/loaded_dictionary.h"
#include "index/write/merge_plan.h"
#include "index/write/orders.h"
#include "proto/segment.pb.h"
#include "sort/batches.h"

namespace hermod::index {
namespace {

/// Smaller text files compress badly and cost a file each, so a merge joins them.
constexpr std::uint64_t kTinyTextFileBytes = 256 * 1024;

RowMask live_rows(const MergeInput& input, BlockNumber block) {
  RowMask live = RowMask::first(input.segment.rows_in(block));
  if (const RowMask* deleted = input.deleted.block(block)) {
    live -= *deleted;
  }
  return live;
}

/// Null unless the column has labels. It borrows the segment.
std::shared_ptr<const Dictionary> dictionary_of(const Segment& segment, ColumnId column,
                                                Type type) {
  if (segment.summary(column, type).layout != Layout::kLabels) {
    return nullptr;
  }
  return std::make_shared<LoadedDictionary>(SegmentPtr(SegmentPtr(), &segment),
                                            *segment.find(column));
}

void visit_live_rows(std::span<const MergeInput> inputs, ColumnId column, Type type,
                     const std::function<void(const Vector&)>& visit) {
  Selection rows;
  for (const MergeInput& input : inputs) {
    ColumnReader reader(input.segment, column, type, dictionary_of(input.segment, column, type));
    for (BlockNumber block = 0; block < input.segment.block_count(); ++block) {
      rows.assign(live_rows(input, block));
      if (const Vector values = reader.read(block, rows); values.size() > 0) {
        visit(values);
      }
    }
  }
}

Vector read_live_rows(std::span<const MergeInput> inputs, ColumnId column, Type type) {
  if (!is_string(type)) {
    VectorBuilder numbers(type);
    visit_live_rows(inputs, column, type, [&](const Vector& values) { numbers.add_all(values); });
    return numbers.finish();
  }
  // Rows with the same label share its bytes.
  std::vector<sort::BatchSlice> blocks;
  visit_live_rows(inputs, column, type, [&](const Vector& values) {
    blocks.emplace_back(sort::with_own_strings({values.size(), {values}}));
  });
  return sort::join_column(blocks, 0);
}

/// A guess at the size of a column's strings, if they are stored by row, once they are unpacked.
std::size_t unpacked_bytes(const Segment& segment, ColumnId column) {
  constexpr std::size_t kTypicalCompression = 4;
  std::size_t bytes = 0;
  if (const proto::Column* stored = segment.find(column)) {
    for (const proto::StringRun& run : stored->runs()) {
      bytes += run.chunks().length() * kTypicalCompression;
    }
  }
  return bytes;
}

bool has_tiny_text(const Segment& segment) {
  std::uint64_t bytes = 0;
  for (const TextFileId id : segment.text_file_ids()) {
    bytes += segment.text_file(id)->file_size();
  }
  return bytes < kTinyTextFileBytes * segment.text_file_ids().size();
}

/// Takes the places of the input's live rows off the front of `live_places`.
MergeSource plan_source(const MergeInput& input, std::span<const RowNumber>& live_places) {
  const std::uint32_t row_count = input.segment.row_count();
  const auto own_places = live_places.first(row_count - input.deleted.size());
  live_places = live_places.subspan(own_places.size());

  MergeSource source{.segment = input.segment, .places = RowMap(row_count)};
  auto next = own_places.begin();
  for (RowNumber row = 0; row < row_count; ++row) {
    source.places[row] = input.deleted.contains(row) ? kDroppedRow : *next++;
  }
  source.is_in_order = std::is_sorted(own_places.begin(), own_places.end());
  source.keeps_text = source.is_in_order && input.deleted.empty() && !has_tiny_text(input.segment);
  return source;
}

std::uint32_t count_live_rows(std::span<const MergeInput> inputs) {
  std::uint64_t count = 0;
  for (const MergeInput& input : inputs) {
    count += input.segment.row_count() - input.deleted.size();
  }
  HERMOD_CHECK(count > 0 && count <= kMaxSegmentRows);
  return static_cast<std::uint32_t>(count);
}

MergePlan plan_merge(std::span<const MergeInput> inputs, const RowMap& places,
                     const SegmentTarget& target) {
  MergePlan plan{.row_count = static_cast<std::uint32_t>(places.size()), .target = target};
  std::span<const RowNumber> unclaimed = places;
  for (const MergeInput& input : inputs) {
    plan.sources.push_back(plan_source(input, unclaimed));
  }
  return plan;
}

}  // namespace

std::vector<RowMap> merge_segments(std::span<const MergeInput> inputs,
                                   const SegmentTarget& target) {
  const auto read_column = [&](ColumnId column) {
    return read_live_rows(inputs, column, target.schema.type_of(column));
  };
  const RowMap places = place_rows(count_live_rows(inputs), target, read_column);
  MergePlan plan = plan_merge(inputs, places, target);
  std::set<ColumnId> columns;
  for (const MergeInput& input : inputs) {
    const std::vector<ColumnId> own = input.segment.columns();
    columns.insert(own.begin(), own.end());
  }
  const ColumnMakers makers{
      .write_values = [&](ColumnId id,
                          SegmentSinks& files) { return merge_values(plan, id, files); },
      .write_words = [&](ColumnId id, SegmentSinks& files) { return merge_words(plan, id, files); },
  };
  write_segment({places, read_column}, std::vector(columns.begin(), columns.end()), makers, target);

  std::vector<RowMap> maps;
  for (MergeSource& source : plan.sources) {
    maps.push_back(std::move(source.places));
  }
  return maps;
}

std::size_t merge_memory(std::span<const MergeInput> inputs) {
  // The row maps and the sort that makes them, or one column as slots; and the largest section,
  // which is at most what the inputs hold, and is built in a buffer that doubles.
  constexpr std::size_t kBytesPerRow = 36;
  std::size_t bytes = 0;
  for (const MergeInput& input : inputs) {
    const Segment& segment = input.segment;
    bytes += segment.row_count() * kBytesPerRow + 2 * segment.file()->file_size();
    for (const SortColumn& key : segment.order()) {
      bytes += unpacked_bytes(segment, key.column);
    }
    if (!segment.copies().empty()) {
      bytes += segment.row_count() * kSortedCopyBytesPerRow;
    }
    for (const SegmentPtr& copy : segment.copies()) {
      for (const ColumnId column : copy->columns()) {
        bytes += unpacked_bytes(*copy, column);
      }
    }
    if (!input.deleted.empty() || has_tiny_text(segment)) {
      for (const TextFileId id : segment.text_file_ids()) {
        bytes += segment.text_file(id)->file_size();
      }
    }
  }
  return bytes;
}

}  // namespace hermod::index
