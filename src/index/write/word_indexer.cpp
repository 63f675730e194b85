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
  Buffer<std::string_view> words;
  for (const std::string_view text : texts) {
    split_padded_words(text, words);
    std::uint32_t* ids = tokens.ids.extend(words.size());
    for (const std::string_view word : words) {
      *ids++ = tokens.spellings.intern(word);
    }
    tokens.text_ends.push_back(static_cast<std::uint32_t>(tokens.ids.size()));
  }
  return tokens;
}

/// Groups the occurrences by spelling. Those of spelling i end at ends[i].
Buffer<Occurrence> invert(const Tokens& tokens, const ValueRows& rows,
                          Buffer<std::uint32_t>& ends) {
  ends = Buffer<std::uint32_t>(tokens.spellings.strings().size(), 0);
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

  // Copied together, since they are about to be read in no order and lie all over the texts.
  Arena term_bytes;
  Buffer<std::string_view> terms;
  terms.reserve(ends.size());
  for (const std::string_view word : tokens.spellings.strings()) {
    terms.push_back(is_plain_term(word) ? term_bytes.copy(word) : term_bytes.copy(term_of(word)));
  }
  TermWriter writer;
  for (const std::uint32_t id : order_of(terms)) {
    const std::uint32_t begin = id == 0 ? 0 : ends[id - 1];
    writer.add(terms[id], {occurrences.data() + begin, ends[id] - begin});
  }
  return writer.finish(file);
}

}  // namespace hermod::index
