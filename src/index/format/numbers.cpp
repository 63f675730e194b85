#include "index/format/numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace hermod::index {
namespace {

/// How many rows of the mask come before `row`.
std::uint32_t rank_in(const RowMask& mask, std::uint32_t row) {
  std::uint32_t rank = std::popcount(mask.words[row / 64] & ((std::uint64_t{1} << (row % 64)) - 1));
  for (std::uint32_t word = 0; word < row / 64; ++word) {
    rank += std::popcount(mask.words[word]);
  }
  return rank;
}

/// The next block is probably as long, and arrives from memory while this one is worked on.
void prefetch_after(std::string_view block) {
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t offset = 0; offset < block.size(); offset += kLineBytes) {
    __builtin_prefetch(block.data() + block.size() + offset, 0, 2);
  }
}

}  // namespace

WrittenNumbers write_numbers(Type type, const ValueRows& rows, std::span<const std::int64_t> slots,
                             SectionWriter& file) {
  const BlockNumber block_count = blocks_for(rows.row_count());
  WrittenNumbers written;
  std::string occupied((block_count + 7) / 8, '\0');
  Bytes headers;
  Bytes blocks;
  KeyRange keys;
  rows.for_each_block([&](BlockNumber block, std::size_t first, std::size_t count) {
    const std::uint32_t row_count = std::min(kBlockRows, rows.row_count() - block * kBlockRows);
    RowMask present;
    for (std::size_t index = first; count < row_count && index < first + count; ++index) {
      present.set(rows[index] % kBlockRows);
    }
    const NumberHeader header =
        encode_numbers(type, slots.subspan(first, count), present, row_count, blocks);
    put_fixed(headers, header);
    occupied[block / 8] = static_cast<char>(occupied[block / 8] | 1 << (block % 8));
    keys.include(header.keys.min);
    keys.include(header.keys.max);
    written.block_keys.push_back(header.keys);
  });

  proto::Numbers& numbers = written.description;
  if (written.block_keys.size() < block_count) {
    numbers.set_occupied_blocks(std::move(occupied));
  }
  *numbers.mutable_headers() = file.append(view_of(headers));
  *numbers.mutable_blocks() = file.append(view_of(blocks));
  numbers.set_value_count(static_cast<std::uint32_t>(slots.size()));
  numbers.set_min_key(keys.min);
  numbers.set_max_key(keys.max);
  return written;
}

NumberReader::NumberReader(const Segment& segment, const proto::Column& column, Type type)
    : occupied_blocks_(column.numbers().occupied_blocks()),
      row_count_(segment.row_count()),
      stored_(static_cast<Type>(column.type())),
      wanted_(type),
      headers_(*segment.file(), column.numbers().headers()),
      blocks_(*segment.file(), column.numbers().blocks()) {
  if (stored_ != wanted_ && (stored_ != Type::kBigint || wanted_ != Type::kDouble)) {
    fail_malformed(*segment.file(), "a column's type is not that of its table");
  }
}

std::optional<std::uint32_t> NumberReader::header_index(BlockNumber block) const {
  const auto byte = static_cast<std::uint8_t>(occupied_blocks_[block / 8]);
  if (((byte >> (block % 8)) & 1) == 0) {
    return std::nullopt;
  }
  std::uint32_t index = std::popcount(byte & ((1U << (block % 8)) - 1));
  std::string_view before = occupied_blocks_.substr(0, block / 8);
  for (; before.size() >= 8; before.remove_prefix(8)) {
    index += std::popcount(load<std::uint64_t>(before.data()));
  }
  for (const char bits : before) {
    index += std::popcount(static_cast<std::uint8_t>(bits));
  }
  return index;
}

void NumberReader::load_header(BlockNumber block) {
  opened_.reset();
  block_ = ~BlockNumber{0};
  const std::optional<std::uint32_t> index =
      occupied_blocks_.empty() ? std::optional(block) : header_index(block);
  header_ = {};
  if (index) {
    constexpr std::size_t kHeadersAhead = 3;
    const char* stored = headers_.read(*index * sizeof header_, sizeof header_).data();
    __builtin_prefetch(stored + kHeadersAhead * sizeof header_);
    header_ = load<NumberHeader>(stored);
  }
  if (!header_.is_valid(rows_in(block))) {
    fail_malformed(headers_.file(), "a block of numbers has an impossible header");
  }
  if (index && stored_ != wanted_) {
    // Integers are decimals with no places.
    header_.scale = 0;
    header_.keys = widened(header_.keys);
  }
  block_ = block;
}

const NumberBlock& NumberReader::open(BlockNumber block) {
  const NumberHeader& described = header(block);
  if (!opened_) {
    const std::uint32_t row_count = rows_in(block);
    const std::string_view bytes = blocks_.read(described.offset, described.block_bytes(row_count));
    if (std::exchange(next_in_scan_, block + 1) == block) {
      prefetch_after(bytes);
    }
    const NumberBlock numbers(described, row_count, bytes);
    if (numbers.has_nulls()) {
      present_ = numbers.present();
      present_ &= RowMask::first(row_count);
      if (present_.count() != described.value_count) {
        fail_malformed(blocks_.file(), "a block of numbers miscounts its values");
      }
    }
    opened_ = numbers;
  }
  return *opened_;
}

RowMask NumberReader::present(BlockNumber block) {
  if (is_full(block) || header_.value_count == 0) {
    return RowMask::first(header_.value_count);
  }
  open(block);
  return present_;
}

RowMask NumberReader::read_slots(BlockNumber block, std::int64_t* slots) {
  const RowMask rows = present(block);
  if (is_full(block)) {
    open(block).decode(slots);
    std::fill(slots + header_.value_count, slots + kBlockRows, 0);
    return rows;
  }
  std::fill_n(slots, kBlockRows, 0);
  if (header_.value_count > 0) {
    std::array<std::int64_t, kBlockRows> values;
    open(block).decode(values.data());
    const std::int64_t* next = values.data();
    rows.for_each([&](std::uint32_t row) { slots[row] = *next++; });
  }
  return rows;
}

RowMask NumberReader::read_keys(BlockNumber block, OrderedKey* keys) {
  const RowMask rows = read_slots(block, keys);
  if (wanted_ == Type::kDouble) {
    for (std::uint32_t row = 0; row < kBlockRows; ++row) {
      keys[row] = key_of_slot(Type::kDouble, keys[row]);
    }
  }
  return rows;
}

bool NumberReader::read(BlockNumber block, const Selection& rows, std::int64_t* slots) {
  if (is_full(block)) {
    open(block).decode(rows, slots);
    return false;
  }
  if (rows.size() == kBlockRows) {
    read_slots(block, slots);
    return true;
  }
  std::array<std::int64_t, kBlockRows> all;
  read_slots(block, all.data());
  std::transform(rows.begin(), rows.end(), slots, [&](std::uint32_t row) { return all[row]; });
  return true;
}

bool NumberReader::read_labels(BlockNumber block, const Selection& rows, std::uint32_t* labels) {
  if (is_full(block)) {
    open(block).decode_labels(rows, labels);
    return false;
  }
  std::array<std::int64_t, kBlockRows> slots;
  const bool may_have_nulls = read(block, rows, slots.data());
  std::copy_n(slots.begin(), rows.size(), labels);
  return may_have_nulls;
}

std::optional<std::int64_t> NumberReader::slot_at(RowNumber row) {
  const BlockNumber block = row / kBlockRows;
  if (header(block).value_count == 0) {
    return std::nullopt;
  }
  const NumberBlock& numbers = open(block);
  if (!numbers.has_nulls()) {
    return numbers.slot_at(row % kBlockRows);
  }
  if (!present_.test(row % kBlockRows)) {
    return std::nullopt;
  }
  return numbers.slot_at(rank_in(present_, row % kBlockRows));
}

void NumberReader::keep_in_range(BlockNumber block, KeyRange range, RowMask& rows) {
  const KeyRange keys = header(block).keys;
  if (!range.overlaps(keys)) {
    rows = {};
    return;
  }
  if (range.covers(keys)) {
    if (!is_full(block)) {
      rows &= present(block);
    }
    return;
  }
  const NumberBlock& numbers = open(block);
  constexpr std::uint32_t kFewRows = 16;
  if (!numbers.has_nulls() && rows.count() <= kFewRows) {
    rows.for_each([&](std::uint32_t row) {
      if (!range.contains(key_of_slot(wanted_, numbers.slot_at(row)))) {
        rows.reset(row);
      }
    });
  } else if (!numbers.has_nulls() && wanted_ != Type::kDouble && numbers.is_narrow()) {
    rows &= numbers.select(range);
  } else {
    alignas(64) std::array<OrderedKey, kBlockRows> all;
    rows &= read_keys(block, all.data());
    rows &= select_keys(all.data(), range);
  }
}

}  // namespace hermod::index
