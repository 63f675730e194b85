#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "query/aggregate/group/group_index.h"
#include "query/aggregate/group/slot_table.h"
#include "query/aggregate/group/string_index.h"

namespace hermod::query {

/// Numbers keys of any types in the order in which they come. A row's keys are packed as words:
/// one for each key (a number's OrderedKey, a string's number), then a bit for each that is NULL.
class HashIndex final : public GroupIndex {
 public:
  explicit HashIndex(std::span<const Type> types);

  std::size_t bound_after(std::size_t rows) const override { return size_ + rows; }
  std::size_t bytes_for(std::size_t rows) const override;
  void reserve(std::size_t rows) override;
  void locate(Columns keys, GroupNumber* groups) override;
  std::vector<Vector> keys_of(GroupList groups) const override;

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t kWordBits = 64;

  /// Fills a word of each row of packed_. `scratch` has room for a number a row.
  void pack(std::size_t key, const Vector& values, GroupNumber* scratch);
  Vector unpack(std::size_t key, GroupList groups) const;

  // kWidth is width_, for the compiler to unroll, or 0.
  template <std::size_t kWidth>
  void locate_packed(std::size_t rows, GroupNumber* groups);
  template <std::size_t kWidth>
  void locate_runs(std::size_t rows, GroupNumber* groups);
  template <std::size_t kWidth>
  void probe(std::size_t rows, GroupNumber* groups);

  const std::vector<Type> types_;
  /// Words in a row.
  const std::size_t width_;
  /// For each key; null unless it is a string.
  std::vector<std::unique_ptr<StringIndex>> strings_;
  GroupNumber size_ = 0;
  SlotTable slots_;
  /// The packed keys of each group.
  ZeroedArray<Word> keys_;

  // Of the batch at hand.
  Buffer<Word> packed_;
  Buffer<std::uint64_t> hashes_;
  Buffer<std::uint32_t> missed_;
  Buffer<std::uint32_t> run_starts_;
};

/// The index that takes any keys of these types. There is at least one.
std::unique_ptr<GroupIndex> make_general_index(std::span<const Type> types);

}  // namespace hermod::query
