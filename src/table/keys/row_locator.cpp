#include "table/keys/row_locator.h"

#include <algorithm>
#include <array>

#include "index/column_reader.h"
#include "index/predicate.h"

namespace hermod::table {
namespace {

std::span<const RowId> within(std::span<const RowId> ids, KeyRange range) {
  const auto first = std::lower_bound(ids.begin(), ids.end(), range.min);
  return {first, std::upper_bound(first, ids.end(), range.max)};
}

/// Rows that lie in the order of their arrival have rising ids, which a binary search finds.
std::vector<index::RowNumber> search_rising(const index::Segment& segment,
                                            std::span<const RowId> ids) {
  std::vector<index::RowNumber> rows;
  index::ColumnReader reader(segment, kRowIdColumn, Type::kBigint);
  std::array<OrderedKey, index::kBlockRows> keys;
  for (index::BlockNumber block = 0; block < segment.block_count() && !ids.empty(); ++block) {
    const KeyRange bounds = reader.bounds(block).keys;
    if (bounds.max < ids.front()) {
      continue;
    }
    reader.read_keys(block, keys.data());
    const auto end = keys.begin() + segment.rows_in(block);
    for (; !ids.empty() && ids.front() <= *(end - 1); ids = ids.subspan(1)) {
      const auto found = std::lower_bound(keys.begin(), end, ids.front());
      if (*found == ids.front()) {
        rows.push_back(block * index::kBlockRows +
                       static_cast<std::uint32_t>(found - keys.begin()));
      }
    }
  }
  return rows;
}

std::vector<index::RowNumber> search_any_order(const index::Segment& segment,
                                               std::span<const RowId> ids) {
  std::vector<index::RowNumber> rows;
  const index::PredicatePtr wanted =
      index::key_in_set(segment, kRowIdColumn, Type::kBigint, {ids.begin(), ids.end()});
  const std::unique_ptr<index::Matcher> matcher = wanted->open();
  wanted->candidates.for_each([&](index::BlockNumber block) {
    index::RowMask mask = index::RowMask::first(segment.rows_in(block));
    matcher->keep_matches(block, mask);
    mask.for_each([&](std::uint32_t row) { rows.push_back(block * index::kBlockRows + row); });
  });
  return rows;
}

}  // namespace

std::vector<index::RowNumber> locate_rows(const index::Segment& segment,
                                          std::span<const RowId> ids) {
  ids = within(ids, segment.summary(kRowIdColumn, Type::kBigint).keys);
  if (ids.empty()) {
    return {};
  }
  return segment.order().empty() ? search_rising(segment, ids) : search_any_order(segment, ids);
}

void delete_by_id(SegmentEntry& entry, std::span<const RowId> ids) {
  const std::vector<index::RowNumber> rows = locate_rows(*entry.segment, ids);
  if (rows.empty()) {
    return;
  }
  auto deleted = std::make_shared<index::RowSet>(*entry.deleted);
  for (const index::RowNumber row : rows) {
    deleted->insert(row);
  }
  entry.deleted = std::move(deleted);
}

}  // namespace hermod::table
