#include "index/format/block_filter.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/hash.h"

namespace hermod::index {
namespace {

/// Below this, scanning every block is as quick as reading a filter.
constexpr std::size_t kMinBlocks = 8;
/// An exact filter of so many lines costs 8 bits a row, as a hashed one does.
constexpr std::uint64_t kMaxExactLines = 8 * kBlockRows;
/// And one of so many costs next to nothing.
constexpr std::uint64_t kCheapExactLines = 256;

struct BloomShape {
  std::uint32_t bits_per_value;
  std::uint32_t probes;
};
/// 3% of the blocks are scanned in vain, which is cheap for packed numbers.
constexpr BloomShape kForKeys{8, 3};
/// 0.25%, since a block of strings may have to be decompressed.
constexpr BloomShape kForStrings{14, 5};

std::size_t line_bytes(BlockNumber block_count) {
  return (block_count + 7) / 8;
}

template <typename Visitor>
void for_each_probe(OrderedKey key, std::uint32_t probes, std::uint64_t line_count,
                    Visitor&& visit) {
  const std::uint64_t hash = hash_integer(static_cast<std::uint64_t>(key));
  auto position = static_cast<std::uint32_t>(hash);
  for (std::uint32_t probe = 0; probe < probes; ++probe) {
    visit((position * line_count) >> 32);
    position += static_cast<std::uint32_t>(hash >> 32);
  }
}

/// Builds the matrix 64 blocks at a time, so that the bits being set stay in the CPU's cache.
/// for_each_line(key, visit) names the lines of a key.
template <typename Lines>
Bytes build_matrix(const ValueRows& rows, std::span<const OrderedKey> keys,
                   std::uint64_t line_count, Lines&& for_each_line) {
  const std::size_t stride = line_bytes(blocks_for(rows.row_count()));
  Bytes matrix(line_count * stride, 0);
  Buffer<std::uint64_t> words(line_count, 0);
  std::size_t group = 0;
  const auto flush = [&] {
    const std::size_t length = std::min<std::size_t>(8, stride - group * 8);
    for (std::size_t line = 0; line < line_count; ++line) {
      char* target = &matrix[line * stride + group * 8];
      if (length == 8) {
        store(target, words[line]);
      } else {
        std::memcpy(target, &words[line], length);
      }
    }
    std::fill(words.begin(), words.end(), 0);
  };
  rows.for_each_block([&](BlockNumber block, std::size_t first, std::size_t count) {
    if (block / 64 != group) {
      flush();
      group = block / 64;
    }
    const std::uint64_t bit = std::uint64_t{1} << (block % 64);
    std::uint64_t* const lines = words.data();
    for (const OrderedKey key : keys.subspan(first, count)) {
      for_each_line(key, [=](std::uint64_t line) { lines[line] |= bit; });
    }
  });
  flush();
  return matrix;
}

proto::BlockFilter describe(const Bytes& matrix, std::uint64_t line_count, std::uint32_t probes,
                            SectionWriter& file) {
  proto::BlockFilter filter;
  *filter.mutable_lines() = file.append(view_of(matrix));
  filter.set_line_count(static_cast<std::uint32_t>(line_count));
  filter.set_probes(probes);
  return filter;
}

proto::BlockFilter write_bloom(const ValueRows& rows, std::span<const OrderedKey> keys,
                               std::size_t values_per_block, BloomShape shape,
                               SectionWriter& file) {
  const std::uint64_t line_count =
      std::max<std::size_t>(values_per_block, 1) * shape.bits_per_value;
  const Bytes matrix = build_matrix(rows, keys, line_count, [=](OrderedKey key, auto visit) {
    for_each_probe(key, shape.probes, line_count, visit);
  });
  return describe(matrix, line_count, shape.probes, file);
}

bool bounds_prune_well(std::span<const OrderedKey> keys, std::span<const KeyRange> block_keys) {
  constexpr std::size_t kSamples = 16;
  std::size_t blocks_hit = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const OrderedKey key = keys[keys.size() * sample / kSamples];
    blocks_hit += std::count_if(block_keys.begin(), block_keys.end(),
                                [key](KeyRange range) { return range.contains(key); });
  }
  return blocks_hit <= kSamples * std::max<std::size_t>(2, block_keys.size() / 16);
}

/// A key is rare if the filter would skip three quarters of the blocks for it.
bool has_enough_rare_keys(const Bytes& matrix, std::uint64_t line_count, std::size_t blocks) {
  const std::size_t stride = matrix.size() / line_count;
  std::size_t present = 0;
  std::size_t rare = 0;
  for (std::size_t line = 0; line < line_count; ++line) {
    std::size_t holders = 0;
    for (const char bits : view_of(matrix).substr(line * stride, stride)) {
      holders += std::popcount(static_cast<std::uint8_t>(bits));
    }
    present += holders > 0 ? 1 : 0;
    rare += holders > 0 && holders * 4 <= blocks ? 1 : 0;
  }
  return line_count <= kCheapExactLines ? rare > 0 : rare * 4 >= present;
}

/// From a stretch in the middle of the column.
std::size_t distinct_per_block(const ValueRows& rows, std::span<const OrderedKey> keys) {
  const std::size_t per_block = keys.size() / blocks_for(rows.row_count());
  const auto sample = keys.subspan((keys.size() - per_block) / 2, per_block);
  return absl::flat_hash_set<OrderedKey>(sample.begin(), sample.end()).size();
}

}  // namespace

std::optional<proto::BlockFilter> write_key_filter(const ValueRows& rows,
                                                   std::span<const OrderedKey> keys,
                                                   std::span<const KeyRange> block_keys,
                                                   SectionWriter& file) {
  if (block_keys.size() < kMinBlocks || bounds_prune_well(keys, block_keys)) {
    return std::nullopt;
  }
  KeyRange all;
  for (const KeyRange range : block_keys) {
    all.include(range.min);
    all.include(range.max);
  }
  const std::uint64_t affordable = kMaxExactLines * keys.size() / rows.row_count();
  if (all.span() >= affordable) {
    return write_bloom(rows, keys, distinct_per_block(rows, keys), kForKeys, file);
  }
  const std::uint64_t line_count = all.span() + 1;
  const Bytes matrix = build_matrix(rows, keys, line_count, [=](OrderedKey key, auto visit) {
    visit(static_cast<std::uint64_t>(key - all.min));
  });
  if (!has_enough_rare_keys(matrix, line_count, block_keys.size())) {
    return std::nullopt;
  }
  return describe(matrix, line_count, 0, file);
}

proto::BlockFilter write_hash_filter(const ValueRows& rows, std::span<const std::int64_t> hashes,
                                     SectionWriter& file) {
  return write_bloom(rows, hashes, hashes.size() / blocks_for(rows.row_count()), kForStrings, file);
}

BlockFilterReader::BlockFilterReader(const storage::PagedFile& file, const proto::Column& column,
                                     BlockNumber block_count)
    : filter_(column.filter()),
      keys_{column.numbers().min_key(), column.numbers().max_key()},
      block_count_(block_count),
      lines_(file, filter_.lines()) {
  constexpr std::uint32_t kMaxProbes = 16;
  if (filter_.probes() > kMaxProbes) {
    fail_malformed(file, "a block filter has too many probes");
  }
}

BlockSet BlockFilterReader::line(std::uint64_t number) {
  const std::size_t length = line_bytes(block_count_);
  BlockSet blocks = BlockSet::none(block_count_);
  std::memcpy(blocks.words().data(), lines_.read(number * length, length).data(), length);
  return blocks;
}

BlockSet BlockFilterReader::blocks_with(OrderedKey key) {
  BlockSet blocks = BlockSet::all(block_count_);
  if (filter_.probes() > 0) {
    for_each_probe(key, filter_.probes(), filter_.line_count(),
                   [&](std::uint64_t number) { blocks &= line(number); });
  } else if (keys_.contains(key)) {
    blocks &= line(KeyRange{keys_.min, key}.span());
  } else {
    blocks = BlockSet::none(block_count_);
  }
  return blocks;
}

std::optional<BlockSet> BlockFilterReader::blocks_with(KeyRange range) {
  const std::uint64_t widest = filter_.probes() > 0 ? 8 : 64;
  if (range.span() >= widest) {
    return std::nullopt;
  }
  BlockSet blocks = BlockSet::none(block_count_);
  for (std::uint64_t step = 0; step <= range.span(); ++step) {
    blocks |= blocks_with(range.min + static_cast<OrderedKey>(step));
  }
  return blocks;
}

}  // namespace hermod::index
