#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "query/aggregate/group/group_index.h"
#include "query/aggregate/group/slot_table.h"
#include "query/aggregate/label_cache.h"

namespace hermod::query {

/// Numbers the values of one string key in the order in which they come. This is where the labels
/// of different segments meet: each label in use is hashed once.
class StringIndex final : public GroupIndex {
 public:
  explicit StringIndex(Type type) : type_(type) {}

  std::size_t bound_after(std::size_t rows) const override { return size_ + rows; }
  std::size_t bytes_for(std::size_t rows) const override;
  void reserve(std::size_t rows) override;
  void locate(Columns keys, GroupNumber* groups) override;
  std::vector<Vector> keys_of(GroupList groups) const override;

 private:
  struct Lookup {
    std::string_view text;
    std::uint64_t hash;
    std::size_t row;
  };

  void locate_labels(const Vector& key, GroupNumber* known, GroupNumber* groups);
  void locate_views(const Vector& key, GroupNumber* groups);
  /// Leaves those that are not NULL in lookups_.
  void look_up_unknown_rows(const Vector& key, GroupNumber* groups);
  GroupNumber null_group();
  GroupNumber find_or_add(const Lookup& lookup);

  const Type type_;
  GroupNumber size_ = 0;
  SlotTable slots_;
  ZeroedArray<std::string_view> strings_;
  /// Shared with the vectors of keys.
  const std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  std::optional<GroupNumber> null_group_;
  /// Each label's group, plus one.
  LabelCache<GroupNumber> label_groups_;

  // Of the batch at hand.
  Buffer<std::uint32_t> unknown_rows_;
  /// For each row, an earlier one with the very same view, or itself.
  Buffer<std::uint32_t> twins_;
  Buffer<Lookup> lookups_;
};

}  // namespace hermod::query
