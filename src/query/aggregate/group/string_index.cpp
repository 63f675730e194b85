#include "query/aggregate/group/string_index.h"

#include "base/hash.h"

namespace hermod::query {

std::size_t StringIndex::bytes_for(std::size_t rows) const {
  return slots_.bytes_for(size_ + rows) + strings_.bytes_for(size_ + rows) +
         arena_.allocated_bytes() + label_groups_.bytes();
}

void StringIndex::reserve(std::size_t rows) {
  slots_.reserve(size_ + rows);
  strings_.reserve(size_ + rows);
}

void StringIndex::locate(Columns keys, GroupNumber* groups) {
  const Vector& key = keys.front();
  const std::uint8_t* nulls = key.nulls();
  GroupNumber* known = label_groups_.entries_for(key);
  const Label* labels = known != nullptr ? key.values<Label>() : nullptr;

  lookups_.clear();
  for (std::size_t row = 0; row < key.size(); ++row) {
    if (nulls != nullptr && nulls[row] != 0) {
      groups[row] = null_group();
    } else if (known != nullptr && known[labels[row]] != 0) {
      groups[row] = known[labels[row]] - 1;
    } else {
      const std::string_view text = key.string_at(row);
      lookups_.push_back({.text = text, .hash = hash_bytes(text), .row = row});
      slots_.prefetch(lookups_.back().hash);
    }
  }
  for (const Lookup& lookup : lookups_) {
    groups[lookup.row] = find_or_add(lookup);
    if (known != nullptr) {
      known[labels[lookup.row]] = groups[lookup.row] + 1;
    }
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
    strings_[size_++] = arena_.copy(lookup.text);
  }
  return group;
}

std::vector<Vector> StringIndex::keys_of(GroupList groups) const {
  Vector key(type_, groups.size());
  auto* strings = key.mutable_values<std::string_view>();
  for (std::size_t row = 0; row < groups.size(); ++row) {
    strings[row] = key.arena().copy(strings_[groups[row]]);
    if (groups[row] == null_group_) {
      key.mutable_nulls()[row] = 1;
    }
  }
  return {key};
}

}  // namespace hermod::query
