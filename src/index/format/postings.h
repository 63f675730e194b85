#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "index/format/sections.h"
#include "index/row_mask.h"

namespace hermod::index {

/// A row in the high half and a word's position within it in the low half, so that occurrences
/// sort by row and a phrase is a run of consecutive numbers.
using Occurrence = std::uint64_t;

constexpr Occurrence occurrence_at(RowNumber row, std::uint32_t position) {
  return Occurrence{row} << 32 | position;
}
constexpr RowNumber row_of(Occurrence occurrence) {
  return occurrence >> 32;
}
constexpr std::uint32_t position_of(Occurrence occurrence) {
  return static_cast<std::uint32_t>(occurrence);
}

// A word's occurrences are cut into chunks of kChunkOccurrences. Its postings are a SkipEntry
// for each chunk (left out if there is only one), each chunk's rows, then each chunk's positions.
//   rows       a varint, the first row; then, unless it is alone, a byte with a width in bits and
//              the gaps to the next rows packed at that width; or the byte 255 and a bitmap that
//              starts at the multiple of 64 not above the first row
//   positions  a varint, the least; then, unless it is alone, a byte with a width in bits and the
//              distance of each from the least, packed
inline constexpr std::uint32_t kChunkOccurrences = 256;

struct SkipEntry {
  RowNumber last_row = 0;
  /// Where the chunk's parts end, counted from the first chunk's.
  std::uint32_t rows_end = 0;
  std::uint32_t positions_end = 0;
};

/// Where a word's postings lie in their section.
struct PostingList {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t count = 0;
};

/// At least one occurrence, rising.
void encode_postings(std::span<const Occurrence> occurrences, Bytes& out);

/// Reads one word's postings at a time. Borrows the file. One thread at a time.
/// Blocks may be asked for in any order; rising is fastest.
class PostingCursor {
 public:
  PostingCursor(const storage::PagedFile& file, const proto::Section& postings,
                std::uint32_t row_count);

  void open(PostingList list);

  /// Adds the rows of a block that have the word. Positions are not read.
  void add_rows(BlockNumber block, RowMask& rows);
  /// Appends the occurrences in the wanted rows of a block, rising.
  void add_occurrences(BlockNumber block, const RowMask& wanted, Buffer<Occurrence>& out);
  /// Appends every occurrence, rising.
  void add_all(Buffer<Occurrence>& out);

 private:
  static constexpr std::uint32_t kNoChunk = ~std::uint32_t{0};

  SkipEntry skip_entry(std::uint32_t chunk);
  std::uint32_t first_chunk_reaching(RowNumber row);
  template <typename Visitor>
  void for_each_chunk_in(BlockNumber block, Visitor&& visit);
  void load_chunk(std::uint32_t chunk);
  void list_bitmap_rows();
  /// Those of the loaded chunk from `begin` to before `end`.
  std::span<const RowNumber> listed_rows(RowNumber begin, RowNumber end) const;
  void load_positions();

  std::uint32_t row_count_;
  SectionCursor skips_;
  SectionCursor rows_bytes_;
  SectionCursor positions_bytes_;

  PostingList list_;
  std::uint32_t chunk_count_ = 0;
  std::uint64_t rows_offset_ = 0;
  std::uint64_t positions_offset_ = 0;

  // The loaded chunk. Its rows are listed, or a bitmap, or both.
  std::uint32_t chunk_ = kNoChunk;
  std::uint32_t size_ = 0;
  RowNumber first_row_ = 0;
  RowNumber last_row_ = 0;
  std::string_view bitmap_;
  /// For a list of one chunk, whose positions follow its rows.
  std::string_view after_rows_;
  bool has_rows_ = false;
  bool has_positions_ = false;
  std::array<RowNumber, kChunkOccurrences> rows_;
  std::array<std::uint32_t, kChunkOccurrences> positions_;
};

}  // namespace hermod::index
