#include "table/keys/key_recovery.h"

#include <algorithm>

#include "index/column_reader.h"
#include "table/keys/encoded_keys.h"
#include "table/keys/resolution.h"

namespace hermod::table {
namespace {

constexpr index::RowNumber kRowsAtOnce = 1 << 16;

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

}  // namespace

void recover_keys(Catalog& catalog, TableId table, const Snapshot& snapshot,
                  const CheckRunning& check) {
  for (const SegmentEntry& entry : snapshot.segments) {
    const Snapshot part{snapshot.definition, {entry}};
    for (index::RowNumber first = 0; first < entry.segment->row_count(); first += kRowsAtOnce) {
      check();
      catalog.save_rows(table, keys_from(part, first));
    }
  }
}

}  // namespace hermod::table
