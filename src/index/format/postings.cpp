#include "index/format/postings.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sort/bisect.h"

namespace hermod::index {
namespace {

constexpr std::uint8_t kBitmapMark = 255;

using ChunkIntegers = std::array<std::uint32_t, kChunkOccurrences>;

std::size_t packed_bytes(std::size_t count, std::uint32_t width) {
  return (count * width + 7) / 8;
}

/// A byte with the width, then the values as one stream of bits, lowest first.
void put_packed(std::span<const std::uint32_t> values, std::uint32_t width, Bytes& out) {
  char* next = out.extend(1 + packed_bytes(values.size(), width));
  *next++ = static_cast<char>(width);
  // Whole words are stored each time; the last ones spill into the buffer's padding.
  std::uint64_t pending = 0;
  std::uint32_t filled = 0;
  for (const std::uint32_t value : values) {
    pending |= std::uint64_t{value} << filled;
    filled += width;
    store(next, pending);
    next += filled / 8;
    pending >>= filled / 8 * 8;
    filled %= 8;
  }
}

/// Calls visit(index, value) for each value that put_packed wrote after the width.
template <typename Visitor>
[[gnu::always_inline]] inline void unpack(ByteReader& reader, std::uint32_t count,
                                          std::uint32_t width, Visitor visit) {
  if (width > 32) {
    fail(ErrorCode::kDamagedData, "stored postings have an impossible width");
  }
  const char* bytes = reader.bytes(packed_bytes(count, width)).data();
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
  std::uint32_t index = 0;
  std::uint32_t bit = 0;
  // A word that is loaded from any bit's byte has 57 bits from that one on.
  constexpr std::uint32_t kValuesPerWord = 4;
  for (; width * kValuesPerWord <= 57 && index + kValuesPerWord <= count; index += kValuesPerWord) {
    std::uint64_t word = load<std::uint64_t>(bytes + bit / 8) >> (bit % 8);
#pragma GCC unroll 4
    for (std::uint32_t place = 0; place < kValuesPerWord; ++place, word >>= width) {
      visit(index + place, static_cast<std::uint32_t>(word & mask));
    }
    bit += kValuesPerWord * width;
  }
  for (; index < count; ++index, bit += width) {
    const std::uint64_t word = load<std::uint64_t>(bytes + bit / 8);
    visit(index, static_cast<std::uint32_t>((word >> (bit % 8)) & mask));
  }
}

/// Fills `rows` with those that follow `row`. Returns the last, which damage may put past 2^32.
std::uint64_t unpack_gaps(ByteReader& reader, std::uint64_t row, std::uint32_t width,
                          std::span<RowNumber> rows) {
  unpack(reader, static_cast<std::uint32_t>(rows.size()), width,
         [&](std::uint32_t index, std::uint32_t gap) {
           row += gap;
           rows[index] = static_cast<RowNumber>(row);
         });
  return row;
}

/// The rows rise, and lie in one block. A word is gathered in a register, not in memory.
RowMask mask_of(std::span<const RowNumber> rows) {
  RowMask mask;
  std::uint64_t word = 0;
  std::uint32_t last_number = 0;
  for (const RowNumber row : rows) {
    const std::uint32_t number = row % kBlockRows / 64;
    word = (word & -std::uint64_t{number == last_number}) | std::uint64_t{1} << (row % 64);
    mask.words[number] = word;
    last_number = number;
  }
  return mask;
}

void put_bitmap(std::span<const Occurrence> chunk, RowNumber origin, std::size_t size, Bytes& out) {
  out.push_back(static_cast<char>(kBitmapMark));
  char* bitmap = out.extend(size);
  std::memset(bitmap, 0, size);
  std::uint64_t word = 0;
  std::uint32_t word_number = 0;
  for (const Occurrence occurrence : chunk) {
    const std::uint32_t bit = row_of(occurrence) - origin;
    word = (bit / 64 == word_number ? word : 0) | std::uint64_t{1} << (bit % 64);
    word_number = bit / 64;
    store(bitmap + word_number * 8, word);
  }
}

enum class Bitmap { kAllowed, kForbidden };

void put_rows(std::span<const Occurrence> chunk, Bitmap bitmap, Bytes& out) {
  put_varint(out, row_of(chunk.front()));
  if (chunk.size() == 1) {
    return;
  }
  ChunkIntegers gaps;
  const std::size_t count = chunk.size() - 1;
  std::uint32_t any = 0;
  std::uint32_t least = ~std::uint32_t{0};
  for (std::size_t i = 0; i < count; ++i) {
    gaps[i] = row_of(chunk[i + 1]) - row_of(chunk[i]);
    any |= gaps[i];
    least = std::min(least, gaps[i]);
  }
  const auto width = static_cast<std::uint32_t>(std::bit_width(any));
  // A bitmap is read many times faster, so it may be a little larger. It cannot repeat a row.
  const RowNumber origin = row_of(chunk.front()) / 64 * 64;
  const std::size_t bitmap_bytes = (row_of(chunk.back()) - origin) / 64 * 8 + 8;
  if (bitmap == Bitmap::kAllowed && least > 0 && bitmap_bytes <= packed_bytes(count, width + 1)) {
    put_bitmap(chunk, origin, bitmap_bytes, out);
  } else {
    put_packed({gaps.data(), count}, width, out);
  }
}

void put_positions(std::span<const Occurrence> chunk, Bytes& out) {
  ChunkIntegers distances;
  std::uint32_t least = ~std::uint32_t{0};
  for (const Occurrence occurrence : chunk) {
    least = std::min(least, position_of(occurrence));
  }
  put_varint(out, least);
  if (chunk.size() == 1) {
    return;
  }
  std::uint32_t any = 0;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    distances[i] = position_of(chunk[i]) - least;
    any |= distances[i];
  }
  put_packed({distances.data(), chunk.size()}, std::bit_width(any), out);
}

}  // namespace

void encode_postings(std::span<const Occurrence> occurrences, Bytes& out) {
  if (occurrences.size() <= kChunkOccurrences) {
    put_rows(occurrences, Bitmap::kForbidden, out);
    put_positions(occurrences, out);
    return;
  }
  Buffer<SkipEntry> skips((occurrences.size() + kChunkOccurrences - 1) / kChunkOccurrences);
  const auto chunk = [&](std::size_t number) {
    const auto rest = occurrences.subspan(number * kChunkOccurrences);
    return rest.first(std::min<std::size_t>(rest.size(), kChunkOccurrences));
  };
  const std::size_t skips_start = out.size();
  out.extend(skips.size() * sizeof(SkipEntry));
  const std::size_t rows_start = out.size();
  for (std::size_t number = 0; number < skips.size(); ++number) {
    put_rows(chunk(number), Bitmap::kAllowed, out);
    skips[number].last_row = row_of(chunk(number).back());
    skips[number].rows_end = static_cast<std::uint32_t>(out.size() - rows_start);
  }
  const std::size_t positions_start = out.size();
  for (std::size_t number = 0; number < skips.size(); ++number) {
    put_positions(chunk(number), out);
    skips[number].positions_end = static_cast<std::uint32_t>(out.size() - positions_start);
  }
  std::memcpy(&out[skips_start], skips.data(), skips.size() * sizeof(SkipEntry));
}

PostingCursor::PostingCursor(const storage::PagedFile& file, const proto::Section& postings,
                             std::uint32_t row_count)
    : row_count_(row_count),
      skips_(file, postings),
      rows_bytes_(file, postings),
      positions_bytes_(file, postings) {}

void PostingCursor::open(PostingList list) {
  if (list.count == 0 || list.count / kChunkOccurrences > list.length) {
    fail_malformed(skips_.file(), "a word has an impossible number of occurrences");
  }
  list_ = list;
  chunk_ = kNoChunk;
  chunk_count_ = static_cast<std::uint32_t>((list.count - 1) / kChunkOccurrences + 1);
  if (chunk_count_ > 1) {
    rows_offset_ = list.offset + std::uint64_t{chunk_count_} * sizeof(SkipEntry);
    positions_offset_ = rows_offset_ + skip_entry(chunk_count_ - 1).rows_end;
  }
}

/// The entry before the first is all zeros.
SkipEntry PostingCursor::skip_entry(std::uint32_t chunk) {
  if (chunk == kNoChunk) {
    return {};
  }
  const std::uint64_t offset = list_.offset + std::uint64_t{chunk} * sizeof(SkipEntry);
  return load<SkipEntry>(skips_.read(offset, sizeof(SkipEntry)).data());
}

void PostingCursor::load_chunk(std::uint32_t chunk) {
  if (chunk == chunk_) {
    return;
  }
  chunk_ = kNoChunk;
  ByteReader reader;
  if (chunk_count_ == 1) {
    reader = ByteReader(rows_bytes_.read(list_.offset, list_.length));
  } else {
    const std::uint32_t begin = skip_entry(chunk - 1).rows_end;
    const SkipEntry entry = skip_entry(chunk);
    reader = ByteReader(rows_bytes_.read(rows_offset_ + begin, entry.rows_end - begin));
    last_row_ = entry.last_row;
  }
  size_ = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(kChunkOccurrences, list_.count - chunk * kChunkOccurrences));
  std::uint64_t row = reader.varint();
  first_row_ = static_cast<RowNumber>(row);
  const std::uint8_t width = size_ == 1 ? 0 : reader.fixed<std::uint8_t>();
  has_positions_ = false;
  has_rows_ = width != kBitmapMark || chunk_count_ == 1;
  bitmap_ = has_rows_ ? std::string_view() : reader.rest();
  if (has_rows_) {
    rows_[0] = first_row_;
    row = unpack_gaps(reader, row, width, {rows_.data() + 1, size_ - 1});
    last_row_ = static_cast<RowNumber>(row);
    after_rows_ = reader.rest();
  }
  const bool whole_bitmap = has_rows_ || bitmap_.size() == (last_row_ / 64 - row / 64 + 1) * 8;
  if (row >= row_count_ || first_row_ > last_row_ || last_row_ >= row_count_ || !whole_bitmap) {
    fail_malformed(skips_.file(), "postings name rows that do not exist");
  }
  chunk_ = chunk;
}

void PostingCursor::list_bitmap_rows() {
  if (has_rows_) {
    return;
  }
  std::uint32_t count = 0;
  RowNumber origin = first_row_ / 64 * 64;
  for (std::size_t offset = 0; offset < bitmap_.size(); offset += 8, origin += 64) {
    auto bits = load<std::uint64_t>(bitmap_.data() + offset);
    for (; bits != 0 && count < size_; bits &= bits - 1) {
      rows_[count++] = origin + std::countr_zero(bits);
    }
  }
  if (count != size_ || rows_[count - 1] != last_row_) {
    fail_malformed(skips_.file(), "a bitmap of postings miscounts its rows");
  }
  has_rows_ = true;
}

void PostingCursor::load_positions() {
  if (has_positions_) {
    return;
  }
  ByteReader reader(after_rows_);
  if (chunk_count_ > 1) {
    const std::uint32_t begin = skip_entry(chunk_ - 1).positions_end;
    const std::uint32_t end = skip_entry(chunk_).positions_end;
    reader = ByteReader(positions_bytes_.read(positions_offset_ + begin, end - begin));
  }
  const auto least = static_cast<std::uint32_t>(reader.varint());
  const std::uint8_t width = size_ == 1 ? 0 : reader.fixed<std::uint8_t>();
  unpack(reader, size_, width,
         [least, positions = positions_.data()](std::uint32_t index, std::uint32_t distance) {
           positions[index] = least + distance;
         });
  has_positions_ = true;
}

std::uint32_t PostingCursor::first_chunk_reaching(RowNumber row) {
  if (chunk_count_ == 1) {
    return 0;
  }
  if (chunk_ != kNoChunk && row <= last_row_ && skip_entry(chunk_ - 1).last_row < row) {
    return chunk_;
  }
  return sort::first_failing<std::uint32_t>(
      0, chunk_count_, [&](std::uint32_t chunk) { return skip_entry(chunk).last_row < row; });
}

template <typename Visitor>
void PostingCursor::for_each_chunk_in(BlockNumber block, Visitor&& visit) {
  const RowNumber begin = block * kBlockRows;
  const RowNumber end = begin + kBlockRows;
  for (std::uint32_t chunk = first_chunk_reaching(begin); chunk < chunk_count_; ++chunk) {
    load_chunk(chunk);
    if (first_row_ < end && last_row_ >= begin) {
      visit(begin, end);
    }
    if (last_row_ >= end) {
      return;
    }
  }
}

std::span<const RowNumber> PostingCursor::listed_rows(RowNumber begin, RowNumber end) const {
  // A search with no branch to mispredict.
  const auto first_from = [this](RowNumber row) {
    const RowNumber* found = rows_.data();
    for (std::uint32_t count = size_; count > 1; count -= count / 2) {
      found += static_cast<std::size_t>(found[count / 2 - 1] < row) * (count / 2);
    }
    return found + (*found < row ? 1 : 0);
  };
  return {first_from(begin), first_from(end)};
}

void PostingCursor::add_rows(BlockNumber block, RowMask& rows) {
  for_each_chunk_in(block, [&](RowNumber begin, RowNumber end) {
    if (bitmap_.empty()) {
      rows |= mask_of(listed_rows(begin, end));
      return;
    }
    const std::uint32_t last_word = std::min(last_row_, end - 1) / 64;
    for (std::uint32_t word = std::max(first_row_, begin) / 64; word <= last_word; ++word) {
      rows.words[word - begin / 64] |=
          load<std::uint64_t>(bitmap_.data() + (word - first_row_ / 64) * 8);
    }
  });
}

void PostingCursor::add_occurrences(BlockNumber block, const RowMask& wanted,
                                    Buffer<Occurrence>& out) {
  for_each_chunk_in(block, [&](RowNumber begin, RowNumber end) {
    list_bitmap_rows();
    load_positions();
    const std::span<const RowNumber> rows = listed_rows(begin, end);
    const std::uint32_t* position = positions_.data() + (rows.data() - rows_.data());
    Occurrence* next = out.extend(rows.size());
    for (const RowNumber row : rows) {
      *next = occurrence_at(row, *position++);
      next += wanted.test(row % kBlockRows) ? 1 : 0;
    }
    out.resize(next - out.data());
  });
}

void PostingCursor::add_all(Buffer<Occurrence>& out) {
  for (std::uint32_t chunk = 0; chunk < chunk_count_; ++chunk) {
    load_chunk(chunk);
    list_bitmap_rows();
    load_positions();
    Occurrence* next = out.extend(size_);
    for (std::size_t index = 0; index < size_; ++index) {
      next[index] = occurrence_at(rows_[index], positions_[index]);
    }
  }
}

}  // namespace hermod::index
