#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "index/row_mask.h"

namespace hermod::index {

/// Some of the rows of one segment, such as the deleted ones. It is made of pages that are absent
/// until touched and shared between copies until changed, so a commit can copy it cheaply.
/// Copies may be read by other threads while the original changes.
class RowSet {
 public:
  RowSet() = default;
  RowSet(const RowSet& other);
  RowSet& operator=(const RowSet& other);
  RowSet(RowSet&&) noexcept = default;
  RowSet& operator=(RowSet&&) noexcept = default;

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool contains(RowNumber row) const {
    const RowMask* mask = block(row / kBlockRows);
    return mask != nullptr && mask->test(row % kBlockRows);
  }
  /// The members within one block. Null may stand for none.
  const RowMask* block(BlockNumber number) const {
    const std::size_t page = number / kPageBlocks;
    if (page >= pages_.size() || pages_[page] == nullptr) {
      return nullptr;
    }
    return &pages_[page]->masks[number % kPageBlocks];
  }

  /// Returns whether the row was new.
  bool insert(RowNumber row);
  void insert(BlockNumber number, const RowMask& rows);
  void insert(const RowSet& other);

  /// Calls visit(row) for each member, rising.
  template <typename Visitor>
  void for_each(Visitor&& visit) const {
    for (BlockNumber number = 0; number < pages_.size() * kPageBlocks; ++number) {
      if (const RowMask* mask = block(number)) {
        mask->for_each([&](std::uint32_t row) { visit(number * kBlockRows + row); });
      }
    }
  }

  /// In Roaring's portable format.
  std::string serialize() const;
  /// Throws kDamagedData.
  static RowSet parse(std::string_view bytes);

 private:
  static constexpr std::size_t kPageBlocks = 16;

  struct Page {
    std::array<RowMask, kPageBlocks> masks;
    /// Once a second set has seen the page it never changes again.
    mutable std::atomic<bool> shared = false;
  };

  RowMask& writable_block(BlockNumber number);

  std::vector<std::shared_ptr<Page>> pages_;
  std::uint32_t size_ = 0;
};

}  // namespace hermod::index
