#include "index/row_set.h"

#include <roaring/roaring.h>

#include "base/error.h"

namespace hermod::index {
namespace {

using Roaring = std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)>;

}  // namespace

RowSet::RowSet(const RowSet& other) : pages_(other.pages_), size_(other.size_) {
  for (const auto& page : pages_) {
    if (page != nullptr) {
      page->shared = true;
    }
  }
}

RowSet& RowSet::operator=(const RowSet& other) {
  if (this != &other) {
    *this = RowSet(other);
  }
  return *this;
}

RowMask& RowSet::writable_block(BlockNumber number) {
  if (number / kPageBlocks >= pages_.size()) {
    pages_.resize(number / kPageBlocks + 1);
  }
  std::shared_ptr<Page>& page = pages_[number / kPageBlocks];
  if (page == nullptr || page->shared.load(std::memory_order_relaxed)) {
    auto own = std::make_shared<Page>();
    if (page != nullptr) {
      own->masks = page->masks;
    }
    page = std::move(own);
  }
  return page->masks[number % kPageBlocks];
}

bool RowSet::insert(RowNumber row) {
  if (contains(row)) {
    return false;
  }
  writable_block(row / kBlockRows).set(row % kBlockRows);
  ++size_;
  return true;
}

void RowSet::insert(BlockNumber number, const RowMask& rows) {
  RowMask added = rows;
  if (const RowMask* members = block(number)) {
    added -= *members;
  }
  if (!added.empty()) {
    writable_block(number) |= added;
    size_ += added.count();
  }
}

void RowSet::insert(const RowSet& other) {
  for (BlockNumber number = 0; number < other.pages_.size() * kPageBlocks; ++number) {
    if (const RowMask* rows = other.block(number)) {
      insert(number, *rows);
    }
  }
}

std::string RowSet::serialize() const {
  const Roaring bitmap(roaring_bitmap_create(), roaring_bitmap_free);
  for_each([&](RowNumber row) { roaring_bitmap_add(bitmap.get(), row); });
  roaring_bitmap_run_optimize(bitmap.get());
  std::string bytes(roaring_bitmap_portable_size_in_bytes(bitmap.get()), '\0');
  roaring_bitmap_portable_serialize(bitmap.get(), bytes.data());
  return bytes;
}

RowSet RowSet::parse(std::string_view bytes) {
  const Roaring bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
                       roaring_bitmap_free);
  if (bitmap == nullptr) {
    fail(ErrorCode::kDamagedData, "a stored set of rows is damaged");
  }
  RowSet rows;
  const auto add = [](std::uint32_t row, void* target) {
    static_cast<RowSet*>(target)->insert(row);
    return true;
  };
  roaring_iterate(bitmap.get(), add, &rows);
  return rows;
}

}  // namespace hermod::index
