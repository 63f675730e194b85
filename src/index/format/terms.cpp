#include "index/format/terms.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "sort/bisect.h"

namespace hermod::index {
namespace {

constexpr std::size_t kLongLength = 15;

constexpr auto kClassOfByte = [] {
  std::array<std::uint64_t, 256> classes{};
  for (int byte = 0; byte < 256; ++byte) {
    int bit = 36 + byte % 28;
    if (byte >= '0' && byte <= '9') {
      bit = byte - '0';
    } else if ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') {
      bit = 10 + (byte | 0x20) - 'a';
    }
    classes[byte] = std::uint64_t{1} << bit;
  }
  return classes;
}();

}  // namespace

std::uint64_t leading_bytes(std::string_view term) {
  if (term.size() >= 8) {
    return __builtin_bswap64(load<std::uint64_t>(term.data()));
  }
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < term.size(); ++i) {
    bytes |= std::uint64_t{static_cast<std::uint8_t>(term[i])} << (56 - 8 * i);
  }
  return bytes;
}

std::uint64_t byte_classes(std::string_view text) {
  std::uint64_t classes = 0;
  for (const char byte : text) {
    classes |= kClassOfByte[static_cast<std::uint8_t>(byte)];
  }
  return classes;
}

void TermWriter::add(std::string_view term) {
  if (count_++ % kBlockTerms == 0) {
    index_.push_back({.leading_bytes = leading_bytes(term)});
    previous_.clear();
  }
  const std::size_t shared =
      std::mismatch(term.begin(), term.end(), previous_.begin(), previous_.end()).first -
      term.begin();
  const std::string_view rest = term.substr(shared);
  blocks_.push_back(
      static_cast<char>(std::min(shared, kLongLength) << 4 | std::min(rest.size(), kLongLength)));
  for (const std::size_t length : {shared, rest.size()}) {
    if (length >= kLongLength) {
      put_varint(blocks_, length);
    }
  }
  blocks_.append(rest);
  previous_.resize(shared);
  previous_.append(rest);
  index_.back().byte_classes |= byte_classes(rest);
  index_.back().end = blocks_.size();
}

void TermWriter::add(std::string_view term, std::span<const Occurrence> occurrences) {
  const std::size_t start = postings_.size();
  if (count_ % kBlockTerms == 0) {
    put_varint(blocks_, start);
  }
  add(term);
  encode_postings(occurrences, postings_);
  const bool single = occurrences.size() == 1;
  put_varint(blocks_, (postings_.size() - start) * 2 + (single ? 1 : 0));
  if (!single) {
    put_varint(blocks_, occurrences.size());
  }
  index_.back().end = blocks_.size();
}

proto::Terms TermWriter::finish(SectionWriter& file) {
  proto::Terms terms;
  terms.set_count(count_);
  *terms.mutable_index() = file.append(bytes_of<TermBlockEntry>(index_));
  *terms.mutable_blocks() = file.append(view_of(blocks_));
  if (!postings_.empty()) {
    *terms.mutable_postings() = file.append(view_of(postings_));
  }
  return terms;
}

TermCursor::TermCursor(const storage::PagedFile& file, const proto::Terms& terms)
    : index_(file, terms.index()),
      blocks_(file, terms.blocks()),
      count_(terms.count()),
      has_postings_(terms.has_postings()),
      rank_(count_) {}

void TermCursor::open_block(std::uint32_t block) {
  const std::uint64_t begin = block == 0 ? 0 : index_.at<TermBlockEntry>(block - 1).end;
  block_ = ByteReader(blocks_.read(begin, index_.at<TermBlockEntry>(block).end - begin));
  rank_ = block * kBlockTerms;
  term_.clear();
  postings_ = {.offset = has_postings_ ? block_.varint() : 0};
  read_term();
}

void TermCursor::read_term() {
  const auto lengths = block_.fixed<std::uint8_t>();
  const auto length = [&](std::size_t half) { return half < kLongLength ? half : block_.varint(); };
  const std::size_t shared = length(lengths >> 4);
  const std::string_view rest = block_.bytes(length(lengths & 15));
  if (shared > term_.size()) {
    fail_malformed(blocks_.file(), "a term shares more than there is");
  }
  term_.resize(shared);
  term_.append(rest);
  if (has_postings_) {
    const std::uint64_t tagged_length = block_.varint();
    postings_.offset += postings_.length;
    postings_.length = tagged_length / 2;
    postings_.count = tagged_length % 2 == 1 ? 1 : block_.varint();
  }
}

void TermCursor::next() {
  if (++rank_ >= count_) {
    return;
  }
  if (rank_ % kBlockTerms == 0) {
    open_block(rank_ / kBlockTerms);
  } else {
    read_term();
  }
}

void TermCursor::seek_rank(std::uint32_t rank) {
  if (rank >= count_) {
    rank_ = count_;
    return;
  }
  if (rank < rank_ || rank / kBlockTerms != rank_ / kBlockTerms) {
    open_block(rank / kBlockTerms);
  }
  while (rank_ < rank) {
    next();
  }
}

void TermCursor::seek(std::string_view target) {
  const std::uint64_t leading = leading_bytes(target);
  const std::uint32_t blocks_not_above =
      sort::first_failing<std::uint32_t>(0, block_count(), [&](std::uint32_t block) {
        const std::uint64_t first = index_.at<TermBlockEntry>(block).leading_bytes;
        if (first != leading) {
          return first < leading;
        }
        open_block(block);
        return term() <= target;
      });
  seek_rank(blocks_not_above == 0 ? 0 : (blocks_not_above - 1) * kBlockTerms);
  while (!at_end() && term() < target) {
    next();
  }
}

void TermCursor::scan(std::uint64_t classes, const std::function<void()>& visit) {
  for (std::uint32_t block = 0; block < block_count(); ++block) {
    if ((index_.at<TermBlockEntry>(block).byte_classes & classes) != classes) {
      continue;
    }
    open_block(block);
    visit();
    while ((rank_ + 1) % kBlockTerms != 0 && rank_ + 1 < count_) {
      next();
      visit();
    }
  }
}

void merge_terms(
    std::span<TermCursor> cursors,
    const std::function<void(std::string_view, std::span<const std::uint32_t>)>& visit) {
  struct Head {
    std::uint64_t leading;
    std::uint32_t cursor;
  };
  const auto comes_later = [&](const Head& left, const Head& right) {
    if (left.leading != right.leading) {
      return left.leading > right.leading;
    }
    const int order = cursors[left.cursor].term().compare(cursors[right.cursor].term());
    return order != 0 ? order > 0 : left.cursor > right.cursor;
  };
  std::vector<Head> heap;
  const auto push = [&](std::uint32_t cursor) {
    if (!cursors[cursor].at_end()) {
      heap.push_back({leading_bytes(cursors[cursor].term()), cursor});
      std::push_heap(heap.begin(), heap.end(), comes_later);
    }
  };
  for (std::uint32_t cursor = 0; cursor < cursors.size(); ++cursor) {
    cursors[cursor].seek_rank(0);
    push(cursor);
  }
  std::vector<std::uint32_t> holders;
  while (!heap.empty()) {
    const std::uint64_t leading = heap.front().leading;
    const std::string_view term = cursors[heap.front().cursor].term();
    holders.clear();
    do {
      holders.push_back(heap.front().cursor);
      std::pop_heap(heap.begin(), heap.end(), comes_later);
      heap.pop_back();
    } while (!heap.empty() && heap.front().leading == leading &&
             cursors[heap.front().cursor].term() == term);
    visit(term, holders);
    for (const std::uint32_t cursor : holders) {
      cursors[cursor].next();
      push(cursor);
    }
  }
}

}  // namespace hermod::index
