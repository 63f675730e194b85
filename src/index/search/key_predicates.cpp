#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

#include "index/format/block_filter.h"
#include "index/format/numbers.h"
#include "index/search/predicate_of.h"

namespace hermod::index {
namespace {

/// Up to so many ranges are scanned for one by one, on packed values.
constexpr std::size_t kFewRanges = 4;
/// More keys than this would leave no block unmarked in a filter.
constexpr std::size_t kMostKeysLookedUp = 512;

/// A column that the segment has, and what is known of it before any block is read.
struct KeyColumn {
  const Segment& segment;
  const proto::Column& stored;
  Type type;

  NumberReader reader() const { return {segment, stored, type}; }

  /// The filter holds the stored integers, which are not the keys of a widened column.
  std::optional<BlockFilterReader> filter() const {
    if (!stored.has_filter() || type == Type::kDouble || stored.codec() == proto::Column::STORED) {
      return std::nullopt;
    }
    return BlockFilterReader(*segment.file(), stored, segment.block_count());
  }

  /// Removes the blocks whose bounds fail the test.
  template <typename Test>
  void keep_blocks(BlockSet& blocks, Test&& may_match) const {
    NumberReader numbers = reader();
    blocks.for_each([&](BlockNumber block) {
      if (!may_match(numbers.header(block).keys)) {
        blocks.erase(block);
      }
    });
  }
};

class RangeMatcher final : public Matcher {
 public:
  struct Shared {
    KeyColumn column;
    KeyRange range;
  };

  explicit RangeMatcher(const Shared& shared)
      : numbers_(shared.column.reader()), range_(shared.range) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    numbers_.keep_in_range(block, range_, rows);
  }

 private:
  NumberReader numbers_;
  KeyRange range_;
};

/// A bitmap if the keys lie close together, as labels do; else a hash set.
class KeySet {
 public:
  /// Rising.
  explicit KeySet(std::span<const OrderedKey> keys) : range_{keys.front(), keys.back()} {
    if (range_.span() > kMaxSegmentRows) {
      scattered_.insert(keys.begin(), keys.end());
      return;
    }
    bitmap_.resize(range_.span() / 64 + 1);
    for (const OrderedKey key : keys) {
      bitmap_[(key - range_.min) / 64] |= std::uint64_t{1} << ((key - range_.min) % 64);
    }
  }

  KeyRange range() const { return range_; }

  /// The key must be within range().
  bool contains(OrderedKey key) const {
    if (bitmap_.empty()) {
      return scattered_.contains(key);
    }
    const auto bit = static_cast<std::uint64_t>(key - range_.min);
    return ((bitmap_[bit / 64] >> (bit % 64)) & 1) != 0;
  }

 private:
  KeyRange range_;
  std::vector<std::uint64_t> bitmap_;
  absl::flat_hash_set<OrderedKey> scattered_;
};

class SetMatcher final : public Matcher {
 public:
  struct Shared {
    KeyColumn column;
    KeySet keys;
  };

  explicit SetMatcher(const Shared& shared) : numbers_(shared.column.reader()), set_(shared.keys) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    alignas(64) std::array<OrderedKey, kBlockRows> keys;
    rows &= numbers_.read_keys(block, keys.data());
    rows &= select_keys(keys.data(), set_.range());
    RowMask members;
    rows.for_each([&](std::uint32_t row) {
      members.words[row / 64] |= std::uint64_t{set_.contains(keys[row])} << (row % 64);
    });
    rows = members;
  }

 private:
  NumberReader numbers_;
  const KeySet& set_;
};

/// Stops once there are more than kFewRanges.
std::vector<KeyRange> leading_ranges(std::span<const OrderedKey> rising_keys) {
  std::vector<KeyRange> ranges;
  for (const OrderedKey key : rising_keys) {
    if (!ranges.empty() && ranges.back().max == key - 1) {
      ranges.back().max = key;
    } else if (ranges.size() <= kFewRanges) {
      ranges.push_back({key, key});
    } else {
      break;
    }
  }
  return ranges;
}

double share_of(std::uint64_t span, KeyRange all) {
  return (static_cast<double>(span) + 1) / (static_cast<double>(all.span()) + 1);
}

}  // namespace

PredicatePtr has_value(const Segment& segment, ColumnId column) {
  const proto::Column* stored = segment.find(column);
  if (stored == nullptr) {
    return no_row(segment);
  }
  return key_in_range(segment, column, static_cast<Type>(stored->type()), {kMinKey, kMaxKey});
}

PredicatePtr key_in_range(const Segment& segment, ColumnId column, Type type, KeyRange range) {
  const ColumnSummary summary = segment.summary(column, type);
  if (!range.overlaps(summary.keys)) {
    return no_row(segment);
  }
  if (range.covers(summary.keys) && summary.value_count == segment.row_count()) {
    return every_row(segment);
  }
  range = {std::max(range.min, summary.keys.min), std::min(range.max, summary.keys.max)};
  const KeyColumn keys{segment, *segment.find(column), type};
  std::optional<BlockSet> candidates;
  if (auto filter = keys.filter()) {
    candidates = filter->blocks_with(range);
  }
  if (!candidates) {
    candidates = BlockSet::all(segment.block_count());
  }
  keys.keep_blocks(*candidates, [&](KeyRange bounds) { return range.overlaps(bounds); });
  const double filled = static_cast<double>(summary.value_count) / segment.row_count();
  const Estimate estimate{.selectivity = filled * share_of(range.span(), summary.keys),
                          .cost = type == Type::kDouble ? 8.0 : 1.0};
  return make_predicate<RangeMatcher>(std::move(*candidates), estimate, {keys, range});
}

PredicatePtr key_in_set(const Segment& segment, ColumnId column, Type type,
                        std::vector<OrderedKey> keys) {
  const ColumnSummary summary = segment.summary(column, type);
  std::erase_if(keys, [&](OrderedKey key) { return !summary.keys.contains(key); });
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

  const std::vector<KeyRange> ranges = leading_ranges(keys);
  if (ranges.size() <= kFewRanges) {
    std::vector<PredicatePtr> parts;
    for (const KeyRange range : ranges) {
      parts.push_back(key_in_range(segment, column, type, range));
    }
    return any_of(segment, std::move(parts));
  }

  const KeyColumn stored{segment, *segment.find(column), type};
  BlockSet candidates = BlockSet::all(segment.block_count());
  if (auto filter = stored.filter(); filter && keys.size() <= kMostKeysLookedUp) {
    candidates = BlockSet::none(segment.block_count());
    for (const OrderedKey key : keys) {
      candidates |= filter->blocks_with(key);
    }
  }
  stored.keep_blocks(candidates, [&](KeyRange bounds) {
    const auto least = std::lower_bound(keys.begin(), keys.end(), bounds.min);
    return least != keys.end() && bounds.contains(*least);
  });
  const Estimate estimate{.selectivity = share_of(keys.size() - 1, summary.keys), .cost = 12};
  return make_predicate<SetMatcher>(std::move(candidates), estimate, {stored, KeySet(keys)});
}

}  // namespace hermod::index
