#include "table/keys/key_index.h"

#include <algorithm>

namespace hermod::table {
namespace {

constexpr std::size_t kMostHotBytes = 64 << 20;
/// std::string keeps so many bytes within itself.
constexpr std::size_t kInlineKeyBytes = 15;

}  // namespace

KeyIndex::KeyIndex(Catalog& catalog, TableId table, RowId next_row_id, MemoryBudget& budget)
    : catalog_(catalog),
      table_(table),
      next_row_id_(next_row_id),
      hot_bytes_limit_(std::min(budget.limit() / 8, kMostHotBytes)),
      memory_(budget) {}

std::vector<RowId> KeyIndex::find(std::span<const std::string_view> keys) const {
  std::vector<RowId> rows(keys.size(), kNoRow);
  std::vector<std::string_view> flushed_keys;
  std::vector<std::size_t> flushed_places;
  for (const std::string_view key : keys) {
    overlay_.prefetch(absl::string_view(key.data(), key.size()));
  }
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const absl::string_view key(keys[place].data(), keys[place].size());
    if (const auto fresh = overlay_.find(key); fresh != overlay_.end()) {
      rows[place] = fresh->second;
    } else if (const auto frozen = frozen_.find(key); frozen != frozen_.end()) {
      rows[place] = frozen->second;
    } else {
      flushed_keys.push_back(keys[place]);
      flushed_places.push_back(place);
    }
  }
  if (!flushed_keys.empty()) {
    const std::vector<RowId> flushed = catalog_.find_rows(table_, flushed_keys);
    for (std::size_t index = 0; index < flushed.size(); ++index) {
      rows[flushed_places[index]] = flushed[index];
    }
  }
  return rows;
}

KeyIndex::RecentRow KeyIndex::find_recent(RowId id) const {
  const auto after = std::partition_point(recent_.begin(), recent_.end(),
                                          [id](const Recent& batch) { return batch.first <= id; });
  if (after == recent_.begin()) {
    return {};
  }
  const Recent& batch = *std::prev(after);
  return {batch.rows.get(), static_cast<std::uint32_t>(id - batch.first)};
}

void KeyIndex::set(const std::string& key, RowId row) {
  if (overlay_.insert_or_assign(key, row).second && key.size() > kInlineKeyBytes) {
    key_bytes_ += key.size();
  }
}

void KeyIndex::apply(std::span<const KeyChange> changes,
                     const std::shared_ptr<const Doclist>& rows) {
  for (const KeyChange& change : changes) {
    set(change.key, change.after);
  }
  if (rows->row_count > 0) {
    const RowId first = rows->find(kRowIdColumn)->slots[0];
    recent_.push_back({first, rows, rows->allocated_bytes()});
    recent_bytes_ += recent_.back().bytes;
    next_row_id_ = first + rows->row_count;
  }
  evict_committed(is_patched_ ? hot_bytes_limit_ : 0);
  count_memory();
}

void KeyIndex::undo(std::span<const KeyChange> changes) {
  // Its rows stay among the recent ones, under ids that no key has and none will get.
  for (const KeyChange& change : changes) {
    set(change.key, change.before);
  }
}

void KeyIndex::evict_committed(std::size_t bytes_to_keep) {
  while (recent_bytes_ > bytes_to_keep && recent_.front().first <= last_committed_) {
    recent_bytes_ -= recent_.front().bytes;
    recent_.pop_front();
  }
}

const KeyRows& KeyIndex::freeze() {
  // Merging moves only the keys that the overlay lacks, so the newer rows win.
  overlay_.merge(frozen_);
  frozen_ = std::exchange(overlay_, {});
  frozen_key_bytes_ += std::exchange(key_bytes_, 0);
  return frozen_;
}

void KeyIndex::forget_frozen() {
  frozen_ = KeyRows();
  frozen_key_bytes_ = 0;
  is_patched_ = false;
  evict_committed(0);
  count_memory();
}

void KeyIndex::restart_at(RowId next_row_id) {
  next_row_id_ = next_row_id;
  last_committed_ = next_row_id - 1;
  overlay_ = KeyRows();
  key_bytes_ = 0;
  forget_frozen();
}

void KeyIndex::count_memory() {
  const std::size_t slots = overlay_.capacity() + frozen_.capacity();
  memory_.force_resize(slots * sizeof(KeyRows::value_type) + key_bytes_ + frozen_key_bytes_ +
                       recent_bytes_);
}

}  // namespace hermod::table
