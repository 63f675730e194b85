#include "index/format/loaded_dictionary.h"

namespace hermod::index {

LoadedDictionary::LoadedDictionary(SegmentPtr segment, const proto::Column& column)
    : segment_(std::move(segment)),
      size_(column.terms().count()),
      pages_(size_ / (kBlockTerms * kPageBlocks) + 1),
      cursor_(*segment_->file(), column.terms()) {}

std::string_view LoadedDictionary::term(Label label) const {
  if (label >= size_) [[unlikely]] {
    fail_malformed(*segment_->file(), "a label has no term");
  }
  const std::uint32_t number = label / kBlockTerms;
  const Page* page = pages_[number / kPageBlocks].load(std::memory_order_acquire);
  const Block* block =
      page == nullptr ? nullptr : (*page)[number % kPageBlocks].load(std::memory_order_acquire);
  return (block == nullptr ? load(number) : *block)[label % kBlockTerms];
}

const LoadedDictionary::Block& LoadedDictionary::load(std::uint32_t number) const {
  const std::lock_guard lock(mutex_);
  std::atomic<Page*>& page = pages_[number / kPageBlocks];
  if (page == nullptr) {
    page = owned_pages_.emplace_back(std::make_unique<Page>()).get();
  }
  std::atomic<const Block*>& slot = (*page.load())[number % kPageBlocks];
  if (slot == nullptr) {
    Block& block = *owned_blocks_.emplace_back(std::make_unique<Block>());
    const Label first = number * kBlockTerms;
    for (Label label = first; label < std::min(size_, first + kBlockTerms); ++label) {
      cursor_.seek_rank(label);
      block[label - first] = bytes_.copy(cursor_.term());
    }
    slot = &block;
  }
  return *slot.load();
}

}  // namespace hermod::index
