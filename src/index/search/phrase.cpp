#include "index/search/phrase.h"

#include <algorithm>
#include <numeric>

#include "index/row_set.h"
#include "index/search/predicate_of.h"

namespace hermod::index {
namespace {

/// Each costs a cursor in every matcher and a step in every block.
constexpr std::size_t kMostStreamedTerms = 16;

std::uint64_t occurrence_count(const Alternatives& terms) {
  return std::accumulate(
      terms.begin(), terms.end(), std::uint64_t{0},
      [](std::uint64_t sum, const PostingList& term) { return sum + term.count; });
}

enum class Positions { kNeeded, kIgnored };

/// One word of a phrase. Its common terms are read as blocks are asked for. Its rare ones are
/// read at once, which tells the blocks that need not be visited at all.
struct Word {
  Alternatives streamed;
  RowSet rare_rows;
  /// Rising; only if positions are needed.
  Buffer<Occurrence> rare_occurrences;
  std::uint32_t position = 0;
};

Word look_up(const Segment& segment, const proto::Column& column, Alternatives terms,
             Positions positions) {
  std::sort(terms.begin(), terms.end(), [](const PostingList& left, const PostingList& right) {
    return left.count > right.count;
  });
  Word word;
  PostingCursor cursor(*segment.file(), column.words().postings(), segment.row_count());
  Buffer<Occurrence> occurrences;
  for (const PostingList& term : terms) {
    if (term.count > segment.block_count() && word.streamed.size() < kMostStreamedTerms) {
      word.streamed.push_back(term);
      continue;
    }
    occurrences.clear();
    cursor.open(term);
    cursor.add_all(occurrences);
    for (const Occurrence occurrence : occurrences) {
      word.rare_rows.insert(row_of(occurrence));
    }
    if (positions == Positions::kNeeded) {
      word.rare_occurrences.append(occurrences);
    }
  }
  std::sort(word.rare_occurrences.begin(), word.rare_occurrences.end());
  return word;
}

void keep_blocks_with(const Word& word, BlockSet& blocks) {
  if (!word.streamed.empty()) {
    return;
  }
  blocks.for_each([&](BlockNumber block) {
    const RowMask* rows = word.rare_rows.block(block);
    if (rows == nullptr || rows->empty()) {
      blocks.erase(block);
    }
  });
}

class WordCursor {
 public:
  WordCursor(const Segment& segment, const proto::Column& column, const Word& word) : word_(word) {
    streams_.reserve(word.streamed.size());
    for (const PostingList& term : word.streamed) {
      streams_.emplace_back(*segment.file(), column.words().postings(), segment.row_count());
      streams_.back().open(term);
    }
  }

  RowMask rows_in(BlockNumber block) {
    const RowMask* rare = word_.rare_rows.block(block);
    RowMask rows = rare == nullptr ? RowMask() : *rare;
    for (PostingCursor& stream : streams_) {
      stream.add_rows(block, rows);
    }
    return rows;
  }

  /// Where the phrase would start for each occurrence in the wanted rows, rising.
  void find_starts(BlockNumber block, const RowMask& wanted, Buffer<Occurrence>& starts) {
    const Buffer<Occurrence>& rare = word_.rare_occurrences;
    const Occurrence* first =
        std::lower_bound(rare.begin(), rare.end(), occurrence_at(block * kBlockRows, 0));
    const Occurrence* last =
        std::lower_bound(first, rare.end(), occurrence_at((block + 1) * kBlockRows, 0));
    starts.clear();
    starts.append({first, last});
    for (PostingCursor& stream : streams_) {
      const std::size_t before = starts.size();
      stream.add_occurrences(block, wanted, starts);
      std::inplace_merge(starts.begin(), starts.begin() + before, starts.end());
    }
    // A start before the text's beginning borrows from the row, and so meets no first word.
    for (Occurrence& start : starts) {
      start += kBias - word_.position;
    }
  }

  /// Keeps a start in row 0 from wrapping.
  static constexpr Occurrence kBias = occurrence_at(1, 0);

 private:
  const Word& word_;
  std::vector<PostingCursor> streams_;
};

class PhraseMatcher final : public Matcher {
 public:
  struct Shared {
    const Segment& segment;
    const proto::Column& column;
    /// Rarest first.
    std::vector<Word> words;
  };

  explicit PhraseMatcher(const Shared& shared) {
    for (const Word& word : shared.words) {
      words_.emplace_back(shared.segment, shared.column, word);
    }
  }

  void keep_matches(BlockNumber block, RowMask& rows) override {
    for (auto word = words_.begin(); word != words_.end() && !rows.empty(); ++word) {
      rows &= word->rows_in(block);
    }
    if (words_.size() > 1 && !rows.empty()) {
      rows &= rows_with_words_in_order(block, rows);
    }
  }

 private:
  RowMask rows_with_words_in_order(BlockNumber block, const RowMask& wanted) {
    words_.front().find_starts(block, wanted, agreed_);
    for (auto word = words_.begin() + 1; word != words_.end() && !agreed_.empty(); ++word) {
      word->find_starts(block, wanted, starts_);
      keep_common(starts_);
    }
    RowMask rows;
    for (const Occurrence start : agreed_) {
      rows.set(row_of(start - WordCursor::kBias) % kBlockRows);
    }
    return rows;
  }

  /// Without a branch on the comparison, which no predictor could learn.
  void keep_common(std::span<const Occurrence> others) {
    Occurrence* kept = agreed_.begin();
    const Occurrence* ours = agreed_.begin();
    for (auto theirs = others.begin(); ours != agreed_.end() && theirs != others.end();) {
      const Occurrence left = *ours;
      const Occurrence right = *theirs;
      *kept = left;
      kept += left == right ? 1 : 0;
      ours += left <= right ? 1 : 0;
      theirs += right <= left ? 1 : 0;
    }
    agreed_.resize(kept - agreed_.begin());
  }

  std::vector<WordCursor> words_;
  Buffer<Occurrence> agreed_;
  Buffer<Occurrence> starts_;
};

}  // namespace

PredicatePtr phrase_of(const Segment& segment, const proto::Column& column,
                       std::vector<Alternatives> words) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rarest_first;
  for (std::uint32_t position = 0; position < words.size(); ++position) {
    rarest_first.emplace_back(occurrence_count(words[position]), position);
  }
  std::sort(rarest_first.begin(), rarest_first.end());
  const auto rarest_count = static_cast<double>(rarest_first.front().first);
  if (rarest_count == 0) {
    return no_row(segment);
  }

  const Positions positions = words.size() > 1 ? Positions::kNeeded : Positions::kIgnored;
  PhraseMatcher::Shared shared{segment, column};
  BlockSet candidates = BlockSet::all(segment.block_count());
  for (const auto& [count, position] : rarest_first) {
    Word& word =
        shared.words.emplace_back(look_up(segment, column, std::move(words[position]), positions));
    word.position = position;
    keep_blocks_with(word, candidates);
  }
  const double share = std::min(1.0, rarest_count / segment.row_count());
  const Estimate estimate{.selectivity = share,
                          .cost = (0.5 + 10 * share) * static_cast<double>(3 * words.size() - 2)};
  return make_predicate<PhraseMatcher>(std::move(candidates), estimate, std::move(shared));
}

}  // namespace hermod::index
