#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "index/format/postings.h"
#include "index/format/sections.h"

namespace hermod::index {

// Terms are sorted by their bytes and cut into blocks of kBlockTerms, under an index that is an
// array of TermBlockEntry. A term is stored as:
//   1 byte   in its high half, how many bytes it shares with the term before; in its low half,
//            how many follow; 15 in either means that a varint with the number comes next
//   n bytes  those that follow
// If the terms have postings, a block starts with a varint, the offset of its first term's, and
// each term ends in a varint, twice their length plus 1 if there is one occurrence, and otherwise
// another varint with the number of occurrences.
inline constexpr std::uint32_t kBlockTerms = 32;

struct TermBlockEntry {
  /// leading_bytes() of the block's first term, which settles most steps of a search.
  std::uint64_t leading_bytes = 0;
  /// The union of its terms' byte_classes(), which lets a search for a substring skip the block.
  std::uint64_t byte_classes = 0;
  /// Where the block ends in its section.
  std::uint64_t end = 0;
};

/// The first eight bytes as a number that compares as they do.
std::uint64_t leading_bytes(std::string_view term);
/// A bit for each digit and ASCII letter in the text; other bytes share the remaining bits.
std::uint64_t byte_classes(std::string_view text);

/// Takes distinct terms in rising order, all with occurrences or all without.
class TermWriter {
 public:
  std::uint32_t size() const { return count_; }

  void add(std::string_view term);
  void add(std::string_view term, std::span<const Occurrence> occurrences);
  proto::Terms finish(SectionWriter& file);

 private:
  Buffer<TermBlockEntry> index_;
  Bytes blocks_;
  Bytes postings_;
  Bytes previous_;
  std::uint32_t count_ = 0;
};

/// Walks and searches terms where they lie. Borrows the file. One thread at a time.
class TermCursor {
 public:
  /// Starts at the end.
  TermCursor(const storage::PagedFile& file, const proto::Terms& terms);

  bool at_end() const { return rank_ >= count_; }
  /// The number of terms before this one; of all terms, at the end.
  std::uint32_t rank() const { return rank_; }
  /// Valid until the cursor moves.
  std::string_view term() const { return view_of(term_); }
  PostingList postings() const { return postings_; }

  void next();
  void seek_rank(std::uint32_t rank);
  /// To the first term that is not below `target`.
  void seek(std::string_view target);
  /// Stops at each term of the blocks that have all these byte classes.
  void scan(std::uint64_t classes, const std::function<void()>& visit);

 private:
  std::uint32_t block_count() const { return (count_ + kBlockTerms - 1) / kBlockTerms; }
  void open_block(std::uint32_t block);
  void read_term();

  SectionCursor index_;
  SectionCursor blocks_;
  std::uint32_t count_;
  bool has_postings_;

  std::uint32_t rank_;
  ByteReader block_;
  Bytes term_;
  PostingList postings_;
};

/// Walks several sets of terms as one. Calls visit(term, holders) for each distinct term, rising,
/// with the positions in `cursors` of those that stand on it, rising.
void merge_terms(
    std::span<TermCursor> cursors,
    const std::function<void(std::string_view, std::span<const std::uint32_t>)>& visit);

}  // namespace hermod::index
