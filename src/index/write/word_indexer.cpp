#include "index/write/word_indexer.h"

#include "base/arena.h"
#include "index/format/terms.h"
#include "index/search/words.h"
#include "index/write/orders.h"
#include "index/write/string_interner.h"

namespace hermod::index {
namespace {

/// All words of a column as numbers. Postings are made from these by one counting sort, which
/// touches far less memory than a growing list for each term.
struct Tokens {
  StringInterner spellings;
  Buffer<std::uint32_t> ids;
  /// For each text, where its words end in `ids`.
  Buffer<std::uint32_t> text_ends;
};

Tokens tokenise(std::span<const std::string_view> texts) {
  constexpr std::size_t kTypicalWordBytes = 5;
  std::size_t bytes = 0;
  for (const std::string_view text : texts) {
    bytes += text.size();
  }
  Tokens tokens;
  tokens.ids.reserve(bytes / kTypicalWordBytes);
  tokens.text_ends.reserve(texts.size());
  constexpr std::size_t kWordsAtOnce = 512;
  Buffer<std::string_view> words;
  for (const std::string_view text : texts) {
    split_padded_words(text, words);
    tokens.text_ends.push_back(static_cast<std::uint32_t>(tokens.ids.size() + words.size()));
    if (words.size() >= kWordsAtOnce) {
      tokens.spellings.intern(words, tokens.ids);
      words.clear();
    }
  }
  tokens.spellings.intern(words, tokens.ids);
  return tokens;
}

/// Groups the occurrences by spelling. Those of spelling i end at ends[i].
Buffer<Occurrence> invert(const Tokens& tokens, const ValueRows& rows,
                          Buffer<std::uint32_t>& ends) {
  ends = Buffer<std::uint32_t>(tokens.spellings.size(), 0);
  for (const std::uint32_t id : tokens.ids) {
    ++ends[id];
  }
  std::uint32_t total = 0;
  for (std::uint32_t& end : ends) {
    total += std::exchange(end, total);
  }
  Buffer<Occurrence> occurrences(total);
  Occurrence* const target = occurrences.data();
  std::uint32_t* const next_of = ends.data();
  const std::uint32_t* id = tokens.ids.data();
  for (std::size_t text = 0; text < rows.size(); ++text) {
    Occurrence occurrence = occurrence_at(rows[text], 0);
    for (const std::uint32_t* end = tokens.ids.data() + tokens.text_ends[text]; id != end; ++id) {
      target[next_of[*id]++] = occurrence++;
    }
  }
  return occurrences;
}

}  // namespace

proto::Terms write_word_index(const RowValues<std::string_view>& texts, SectionWriter& file) {
  const Tokens tokens = tokenise(texts.values);
  Buffer<std::uint32_t> ends;
  const Buffer<Occurrence> occurrences = invert(tokens, texts.rows, ends);

  Arena folded_terms;
  Buffer<std::string_view> terms(tokens.spellings.size());
  for (std::uint32_t id = 0; id < terms.size(); ++id) {
    const std::string_view word = tokens.spellings.string(id);
    terms[id] = is_plain_term(word) ? word : folded_terms.copy(term_of(word));
  }
  const sort::Permutation order = order_of(terms);
  const auto occurrences_of = [&](std::uint32_t id) {
    return std::span(occurrences.data() + (id == 0 ? 0 : ends[id - 1]),
                     occurrences.data() + ends[id]);
  };
  constexpr std::size_t kReadAhead = 8;
  TermWriter writer;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const std::uint32_t coming = order[std::min(rank + kReadAhead, order.size() - 1)];
    __builtin_prefetch(terms[coming].data());
    __builtin_prefetch(occurrences_of(coming).data());
    writer.add(terms[order[rank]], occurrences_of(order[rank]));
  }
  return writer.finish(file);
}

}  // namespace hermod::index
