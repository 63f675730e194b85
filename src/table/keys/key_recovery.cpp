#include "table/keys/key_recovery.h"

#include <algorithm>

#include "index/column_reader.h"
#include "table/keys/encoded_keys.h"
#include "table/keys/resolution.h"
#include "table/keys/row_locator.h"

namespace hermod::table {
namespace {

constexpr index::RowNumber kRowsAtOnce = 1 << 16;
/// Each batch of replaced rows is looked for in every segment.
constexpr std::size_t kReplacedRowsAtOnce = 1 << 20;

/// `part` has one segment.
KeyRows keys_from(const Snapshot& part, index::RowNumber first) {
  const SegmentEntry& entry = part.segments.front();
  const index::RowNumber end = std::min(first + kRowsAtOnce, entry.segment->row_count());
  index::RowSet chosen;
  std::vector<index::RowNumber> live;
  for (index::RowNumber row = first; row < end; ++row) {
    if (!entry.deleted->contains(row)) {
      chosen.insert(row);
      live.push_back(row);
    }
  }
  const EncodedKeys keys(deletion_of(part, {&chosen, 1}).rows, part.schema());
  const Vector ids = index::ColumnReader(*entry.segment, kRowIdColumn, Type::kBigint).fetch(live);
  KeyRows rows(live.size());
  for (std::uint32_t index = 0; index < live.size(); ++index) {
    rows.emplace(keys[index], ids.slot_at(index));
  }
  return rows;
}

/// Visits the keys of the last `count` segments, some at a time.
void for_each_key_batch(const Snapshot& snapshot, std::size_t count, const CheckRunning& check,
                        const std::function<void(const KeyRows&)>& visit) {
  for (const SegmentEntry& entry : std::span(snapshot.segments).last(count)) {
    const Snapshot part{snapshot.definition, {entry}};
    for (index::RowNumber first = 0; first < entry.segment->row_count(); first += kRowsAtOnce) {
      check();
      visit(keys_from(part, first));
    }
  }
}

void delete_replaced(Snapshot& snapshot, std::vector<RowId> ids) {
  std::sort(ids.begin(), ids.end());
  for (SegmentEntry& entry : snapshot.segments) {
    delete_by_id(entry, ids);
  }
}

}  // namespace

void recover_keys(Catalog& catalog, TableId table, const Snapshot& snapshot,
                  const CheckRunning& check) {
  catalog.forget_rows(table);
  for_each_key_batch(snapshot, snapshot.segments.size(), check,
                     [&](const KeyRows& rows) { catalog.save_rows(table, rows); });
}

void take_over_keys(Catalog& catalog, TableId table, Snapshot& snapshot, std::size_t count,
                    const CheckRunning& check) {
  std::vector<RowId> replaced;
  for_each_key_batch(snapshot, count, check, [&](const KeyRows& rows) {
    std::vector<std::string_view> keys;
    for (const auto& [key, id] : rows) {
      keys.push_back(key);
    }
    std::ranges::remove_copy(catalog.find_rows(table, keys), std::back_inserter(replaced), kNoRow);
    catalog.save_rows(table, rows);
    if (replaced.size() >= kReplacedRowsAtOnce) {
      delete_replaced(snapshot, std::exchange(replaced, {}));
    }
  });
  delete_replaced(snapshot, std::move(replaced));
}

}  // namespace hermod::table
