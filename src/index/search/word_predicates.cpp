#include "index/search/word_predicates.h"

#include <algorithm>

#include "base/find_piece.h"
#include "base/letter_case.h"
#include "index/format/terms.h"
#include "index/search/phrase.h"
#include "index/search/words.h"

namespace hermod::index {
namespace {

/// So many words of a long piece or value narrow a search as well as all of them.
constexpr std::size_t kMostNarrowingWords = 16;

/// Which part of a text's word the looked-up word is.
enum class Fit { kWhole, kStart, kEnd, kAnywhere };

bool fits(std::string_view word, std::string_view part, Fit fit) {
  switch (fit) {
    case Fit::kWhole:
      return word == part;
    case Fit::kStart:
      return word.starts_with(part);
    case Fit::kEnd:
      return word.ends_with(part);
    case Fit::kAnywhere:
      return word.find(part) != std::string_view::npos;
  }
  return false;
}

Alternatives find_terms(TermCursor& terms, std::string_view part, Fit fit, LetterCase letter_case) {
  const std::string folded_word = folded(part);
  Alternatives found;
  const auto consider = [&] {
    const bool wanted = letter_case == LetterCase::kExact
                            ? fits(spelled_part(terms.term()), part, fit)
                            : fits(folded_part(terms.term()), folded_word, fit);
    if (wanted) {
      found.push_back(terms.postings());
    }
  };
  if (fit == Fit::kEnd || fit == Fit::kAnywhere) {
    terms.scan(byte_classes(folded_word), consider);
    return found;
  }
  terms.seek(folded_word);
  for (; !terms.at_end() && fits(folded_part(terms.term()), folded_word, fit); terms.next()) {
    consider();
  }
  return found;
}

PredicatePtr find_phrase(const Segment& segment, ColumnId column, const SearchQuery& phrase) {
  const proto::Column* stored = segment.find(column);
  if (stored == nullptr || !stored->has_words()) {
    return string_passes(segment, column, [phrase](std::string_view value) {
      return phrase.matches({&value, 1});
    });
  }
  TermCursor terms(*segment.file(), stored->words());
  std::vector<Alternatives> words;
  for (const std::string& word : phrase.words) {
    const bool is_prefix = phrase.ends_in_prefix && &word == &phrase.words.back();
    words.push_back(
        find_terms(terms, word, is_prefix ? Fit::kStart : Fit::kWhole, LetterCase::kIgnored));
  }
  return phrase_of(segment, *stored, std::move(words));
}

PredicatePtr find(const Segment& segment, std::span<const ColumnId> columns,
                  const SearchQuery& query) {
  std::vector<PredicatePtr> parts;
  if (query.kind == SearchQuery::Kind::kPhrase) {
    for (const ColumnId column : columns) {
      parts.push_back(find_phrase(segment, column, query));
    }
    return any_of(segment, std::move(parts));
  }
  for (const SearchQuery& child : query.children) {
    parts.push_back(find(segment, columns, child));
  }
  if (query.kind == SearchQuery::Kind::kNot) {
    return negate(segment, parts.front());
  }
  return query.kind == SearchQuery::Kind::kAnd ? all_of(segment, std::move(parts))
                                               : any_of(segment, std::move(parts));
}

/// How a word of a piece must fit: at the piece's edges, the text's word may go on.
Fit fit_within(std::string_view piece, std::string_view word) {
  const bool at_start = word.begin() == piece.begin();
  if (word.end() == piece.end()) {
    return at_start ? Fit::kAnywhere : Fit::kStart;
  }
  return at_start ? Fit::kEnd : Fit::kWhole;
}

}  // namespace

PredicatePtr search(const Segment& segment, std::span<const ColumnId> columns,
                    const SearchQuery& query) {
  PredicatePtr found = find(segment, columns, query);
  if (!query.matches({})) {
    return found;
  }
  std::vector<PredicatePtr> filled;
  for (const ColumnId column : columns) {
    filled.push_back(has_value(segment, column));
  }
  return all_of(segment, {any_of(segment, std::move(filled)), std::move(found)});
}

PredicatePtr contains(const Segment& segment, ColumnId column, std::string_view piece,
                      LetterCase letter_case) {
  const auto scan = [&] {
    if (letter_case == LetterCase::kExact) {
      return string_passes(segment, column, [wanted = std::string(piece)](std::string_view value) {
        return find_piece(value, wanted) != std::string_view::npos;
      });
    }
    return string_passes(segment, column, [wanted = folded(piece)](std::string_view value) {
      return find_piece(folded(value), wanted) != std::string::npos;
    });
  };
  const proto::Column* stored = segment.find(column);
  Buffer<std::string_view> words;
  split_words(piece, words);
  if (stored == nullptr || !stored->has_words() || words.empty()) {
    return scan();
  }

  TermCursor terms(*segment.file(), stored->words());
  if (words[0].size() == piece.size()) {
    return phrase_of(segment, *stored, {find_terms(terms, piece, Fit::kAnywhere, letter_case)});
  }
  // Each word is asked for alone: the edges may fit very many terms, whose positions would be dear.
  std::vector<PredicatePtr> parts = {scan()};
  words.resize(std::min(words.size(), kMostNarrowingWords));
  for (const std::string_view word : words) {
    parts.push_back(phrase_of(segment, *stored,
                              {find_terms(terms, word, fit_within(piece, word), letter_case)}));
  }
  return all_of(segment, std::move(parts));
}

PredicatePtr words_of_value(const Segment& segment, const proto::Column& column,
                            std::string_view value) {
  Buffer<std::string_view> words;
  split_words(value, words);
  if (!column.has_words() || words.empty()) {
    return every_row(segment);
  }
  words.resize(std::min(words.size(), kMostNarrowingWords));
  TermCursor terms(*segment.file(), column.words());
  std::vector<Alternatives> phrase;
  for (const std::string_view word : words) {
    phrase.push_back(find_terms(terms, word, Fit::kWhole, LetterCase::kExact));
  }
  return phrase_of(segment, column, std::move(phrase));
}

}  // namespace hermod::index
