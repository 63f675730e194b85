#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/doclist.h"
#include "base/memory_budget.h"
#include "table/catalog/catalog.h"
#include "table/ids.h"

namespace hermod::table {

struct KeyChange {
  std::string key;
  RowId before = kNoRow;
  RowId after = kNoRow;
};

/// Which row each key of a table has now, writes that are not yet synced included: an overlay of
/// the keys changed since the last flush, over the catalog's map.
///
/// It also keeps the latest rows, which are all that are not yet committed and, while patches
/// come, some more. A hot row is rewritten often, so it is always among them, and since a row
/// never changes under its id, they cannot go stale.
///
/// One thread at a time, except where said.
class KeyIndex {
 public:
  struct RecentRow {
    const Doclist* rows = nullptr;
    std::uint32_t row = 0;
  };

  KeyIndex(Catalog& catalog, TableId table, RowId next_row_id, MemoryBudget& budget);

  RowId next_row_id() const { return next_row_id_; }
  std::size_t unflushed_keys() const { return overlay_.size(); }

  /// kNoRow for a key that has none.
  std::vector<RowId> find(std::span<const std::string_view> keys) const;
  /// With null rows if it is only in a segment.
  RecentRow find_recent(RowId id) const;

  /// `rows` are the new ones. Their ids follow each other, from next_row_id() or later.
  void apply(std::span<const KeyChange> changes, const std::shared_ptr<const Doclist>& rows);
  /// For a write that failed, after all later ones are undone.
  void undo(std::span<const KeyChange> changes);
  void note_patch() { is_patched_ = true; }
  /// Queries now see the rows up to this one. Any thread may call.
  void note_committed(RowId last) { last_committed_ = last; }

  /// Sets the overlay aside for a flush, with what a failed flush left. Every write in it must be
  /// synced. Any thread may read the result until the next call of this or of forget_frozen().
  const KeyRows& freeze();
  /// The catalog has the frozen keys now.
  void forget_frozen();
  /// Forgets what it has in memory, since the catalog's map is about to change beneath it. Every
  /// write must be flushed.
  void restart_at(RowId next_row_id);

 private:
  struct Recent {
    RowId first = kNoRow;
    std::shared_ptr<const Doclist> rows;
    std::size_t bytes = 0;
  };

  void set(const std::string& key, RowId row);
  void evict_committed(std::size_t bytes_to_keep);
  void count_memory();

  Catalog& catalog_;
  const TableId table_;
  RowId next_row_id_;
  KeyRows overlay_;
  KeyRows frozen_;
  std::size_t key_bytes_ = 0;
  std::size_t frozen_key_bytes_ = 0;

  std::deque<Recent> recent_;
  std::size_t recent_bytes_ = 0;
  const std::size_t hot_bytes_limit_;
  bool is_patched_ = false;
  std::atomic<RowId> last_committed_ = kNoRow;
  Reservation memory_;
};

}  // namespace hermod::table
