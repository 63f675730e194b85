#include "query/aggregate/group/string_index.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/row_list.h"

namespace hermod::query {

std::size_t StringIndex::bytes_for(std::size_t rows) const {
  return slots_.bytes_for(size_ + rows) + strings_.bytes_for(size_ + rows) +
         arena_->allocated_bytes() + label_groups_.bytes();
}

void StringIndex::reserve(std::size_t rows) {
  slots_.reserve(size_ + rows);
  strings_.reserve(size_ + rows);
}

void StringIndex::locate(Columns keys, GroupNumber* groups) {
  const Vector& key = keys.front();
  if (GroupNumber* known = label_groups_.entries_for(key)) {
    locate_labels(key, known, groups);
  } else {
    locate_views(key.flattened(), groups);
  }
}

void StringIndex::locate_labels(const Vector& key, GroupNumber* known, GroupNumber* groups) {
  const auto* labels = key.values<Label>();
  const std::uint8_t* nulls = key.nulls();
  const auto rows = static_cast<std::uint32_t>(key.size());
  for (std::uint32_t row = 0; row < rows; ++row) {
    groups[row] = known[labels[row]] - 1;
  }
  const auto is_unknown = [=](std::size_t row) {
    return groups[row] + 1 == 0 || (nulls != nullptr && nulls[row] != 0);
  };
  list_rows_where(rows, is_unknown, unknown_rows_);
  look_up_unknown_rows(key, groups);
  for (const Lookup& lookup : lookups_) {
    known[labels[lookup.row]] = groups[lookup.row] + 1;
  }
}

/// Views of a few constants or terms come again and again, and are told by their address.
void StringIndex::locate_views(const Vector& key, GroupNumber* groups) {
  constexpr int kPlaceBits = 10;
  constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
  const auto* views = key.values<std::string_view>();
  const std::uint8_t* nulls = key.nulls();
  const auto rows = static_cast<std::uint32_t>(key.size());
  const auto place_of = [views](std::uint32_t row) {
    return reinterpret_cast<std::uintptr_t>(views[row].data()) * kScatter >> (64 - kPlaceBits);
  };
  std::array<std::uint32_t, 1 << kPlaceBits> first_rows;
  for (std::uint32_t row = rows; row-- > 0;) {
    first_rows[place_of(row)] = row;
  }
  twins_.resize(rows);
  std::uint32_t* twins = twins_.data();
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t first = first_rows[place_of(row)];
    const auto difference = static_cast<std::size_t>(views[first].data() != views[row].data()) |
                            (views[first].size() ^ views[row].size()) |
                            (nulls != nullptr ? nulls[first] ^ nulls[row] : 0);
    twins[row] = first ^ ((first ^ row) & -static_cast<std::uint32_t>(difference != 0));
  }
  list_rows_where(
      rows, [twins](std::size_t row) { return twins[row] == row; }, unknown_rows_);
  look_up_unknown_rows(key, groups);
  for (std::uint32_t row = 0; row < rows; ++row) {
    groups[row] = groups[twins[row]];
  }
}

void StringIndex::look_up_unknown_rows(const Vector& key, GroupNumber* groups) {
  lookups_.clear();
  for (const std::uint32_t row : unknown_rows_) {
    if (key.is_null(row)) {
      groups[row] = null_group();
    } else {
      lookups_.push_back({.text = key.string_at(row), .row = row});
      __builtin_prefetch(lookups_.back().text.data());
    }
  }
  for (Lookup& lookup : lookups_) {
    lookup.hash = hash_bytes(lookup.text);
    slots_.prefetch(lookup.hash);
  }
  for (const Lookup& lookup : lookups_) {
    groups[lookup.row] = find_or_add(lookup);
  }
}

GroupNumber StringIndex::null_group() {
  if (!null_group_) {
    null_group_ = size_++;
  }
  return *null_group_;
}

GroupNumber StringIndex::find_or_add(const Lookup& lookup) {
  const GroupNumber group = slots_.find_or_add(lookup.hash, size_, [&](GroupNumber candidate) {
    return strings_[candidate] == lookup.text;
  });
  if (group == size_) {
    strings_[size_++] = arena_->copy(lookup.text);
  }
  return group;
}

std::vector<Vector> StringIndex::keys_of(GroupList groups) const {
  Vector key(type_, groups.size());
  key.keep_alive(arena_);
  std::ranges::transform(groups, key.mutable_values<std::string_view>(),
                         [strings = strings_.data()](GroupNumber group) { return strings[group]; });
  if (null_group_ && std::ranges::count(groups, *null_group_) > 0) {
    std::ranges::transform(groups, key.mutable_nulls(),
                           [null = *null_group_](GroupNumber group) { return group == null; });
  }
  return {key};
}

}  // namespace hermod::query
