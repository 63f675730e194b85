#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/vector.h"
#include "index/format/terms.h"
#include "index/segment.h"

namespace hermod::index {

/// The terms of a kLabels column, decoded a block at a time as they are asked for, and kept.
class LoadedDictionary final : public Dictionary {
 public:
  LoadedDictionary(SegmentPtr segment, const proto::Column& column);

  std::uint32_t size() const override { return size_; }
  std::string_view term(Label label) const override;

 private:
  using Block = std::array<std::string_view, kBlockTerms>;
  /// Two levels, so that asking a large dictionary for a few terms clears little memory.
  static constexpr std::uint32_t kPageBlocks = 128;
  using Page = std::array<std::atomic<const Block*>, kPageBlocks>;

  const Block& load(std::uint32_t number) const;

  SegmentPtr segment_;
  std::uint32_t size_;
  mutable std::vector<std::atomic<Page*>> pages_;

  mutable std::mutex mutex_;
  mutable TermCursor cursor_;
  mutable Arena bytes_;
  mutable std::vector<std::unique_ptr<Page>> owned_pages_;
  mutable std::vector<std::unique_ptr<Block>> owned_blocks_;
};

}  // namespace hermod::index
