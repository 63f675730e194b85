#include "index/search_query.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/letter_case.h"
#include "index/search/words.h"

namespace hermod::index {
namespace {

using Kind = SearchQuery::Kind;
using Words = std::vector<std::string>;

constexpr int kMaxDepth = 200;
constexpr std::size_t kMaxWords = 10'000;

Words folded_words(std::string_view text) {
  Buffer<std::string_view> spellings;
  split_words(text, spellings);
  Words words;
  words.reserve(spellings.size());
  for (const std::string_view spelling : spellings) {
    words.push_back(folded(spelling));
  }
  return words;
}

/// any := all ("OR" all)*
/// all := ("AND"? one)+
/// one := ("-" | "NOT") one | "(" any ")" | '"' text '"' "*"? | text "*"?
///
/// A term without a word, such as a lone arrow, is left out: no text could be told apart by it.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  SearchQuery parse() {
    std::optional<SearchQuery> query = parse_any(0);
    if (!at_end()) {
      refuse("this ) has no (");
    }
    // What has no word is found nowhere, which is safer in a DELETE than everywhere.
    return query ? std::move(*query) : SearchQuery{.kind = Kind::kOr};
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    fail(ErrorCode::kSyntax, "in the search expression, at character {}: {}", next_ + 1, problem);
  }

  static bool ends_term(char character) {
    return absl::ascii_isspace(character) || character == '(' || character == ')' ||
           character == '"';
  }

  bool at_end() {
    while (next_ < text_.size() && absl::ascii_isspace(text_[next_])) {
      ++next_;
    }
    return next_ == text_.size();
  }

  std::string_view next_term() {
    const std::string_view rest = at_end() ? "" : text_.substr(next_);
    return rest.substr(0, std::find_if(rest.begin(), rest.end(), ends_term) - rest.begin());
  }

  bool at_end_of_list() { return at_end() || text_[next_] == ')' || next_term() == "OR"; }

  bool take_operator(std::string_view name) {
    if (next_term() != name) {
      return false;
    }
    next_ += name.size();
    if (at_end_of_list()) {
      refuse(fmt::format("{0} needs a term after it; to find the word, write \"{0}\"", name));
    }
    return true;
  }

  static std::optional<SearchQuery> joined(Kind kind, std::vector<SearchQuery> parts) {
    if (parts.size() > 1) {
      return SearchQuery{.kind = kind, .children = std::move(parts)};
    }
    return parts.empty() ? std::nullopt : std::optional(std::move(parts.front()));
  }

  std::optional<SearchQuery> parse_any(int depth) {
    if (next_term() == "OR") {
      refuse("OR needs a term before it; to find the word, write \"OR\"");
    }
    std::vector<SearchQuery> parts;
    do {
      if (std::optional<SearchQuery> part = parse_all(depth)) {
        parts.push_back(std::move(*part));
      }
    } while (take_operator("OR"));
    return joined(Kind::kOr, std::move(parts));
  }

  std::optional<SearchQuery> parse_all(int depth) {
    std::vector<SearchQuery> parts;
    while (!at_end_of_list()) {
      take_operator("AND");
      if (std::optional<SearchQuery> part = parse_one(depth)) {
        parts.push_back(std::move(*part));
      }
    }
    return joined(Kind::kAnd, std::move(parts));
  }

  bool take_minus() {
    const std::string_view rest = text_.substr(next_);
    const bool negates = rest.size() > 1 && rest[0] == '-' && rest[1] != '-' && rest[1] != ')' &&
                         !absl::ascii_isspace(rest[1]);
    next_ += negates ? 1 : 0;
    return negates;
  }

  std::optional<SearchQuery> parse_one(int depth) {
    if (depth > kMaxDepth) {
      fail(ErrorCode::kLimitExceeded, "the search expression is nested more than {} deep",
           kMaxDepth);
    }
    if (take_operator("NOT") || take_minus()) {
      std::optional<SearchQuery> inner = parse_one(depth + 1);
      if (!inner) {
        return std::nullopt;
      }
      SearchQuery negation{.kind = Kind::kNot};
      negation.children.push_back(std::move(*inner));
      return negation;
    }
    if (text_[next_] != '(') {
      return parse_phrase();
    }
    const std::size_t opening = next_++;
    std::optional<SearchQuery> inner = parse_any(depth + 1);
    if (at_end()) {
      next_ = opening;
      refuse("this ( is never closed");
    }
    ++next_;
    return inner;
  }

  std::optional<SearchQuery> parse_phrase() {
    std::string_view term = next_term();
    if (term.empty()) {
      const std::size_t closing = text_.find('"', next_ + 1);
      if (closing == std::string_view::npos) {
        refuse("this quote is never closed");
      }
      const bool starred = text_.substr(closing + 1).starts_with('*');
      term = text_.substr(next_, closing - next_ + (starred ? 2 : 1));
    }
    next_ += term.size();
    SearchQuery phrase{.kind = Kind::kPhrase,
                       .words = folded_words(term),
                       .ends_in_prefix = term.ends_with('*') || term.ends_with("*\"")};
    word_count_ += phrase.words.size();
    if (word_count_ > kMaxWords) {
      fail(ErrorCode::kLimitExceeded, "the search expression has more than {} words", kMaxWords);
    }
    return phrase.words.empty() ? std::nullopt : std::optional(std::move(phrase));
  }

  std::string_view text_;
  std::size_t next_ = 0;
  std::size_t word_count_ = 0;
};

bool has_phrase(const Words& text, const SearchQuery& phrase) {
  const Words& words = phrase.words;
  for (std::size_t first = 0; first + words.size() <= text.size(); ++first) {
    const std::string& last = text[first + words.size() - 1];
    if ((phrase.ends_in_prefix ? last.starts_with(words.back()) : last == words.back()) &&
        std::equal(words.begin(), words.end() - 1, &text[first])) {
      return true;
    }
  }
  return false;
}

bool holds(const SearchQuery& query, const std::vector<Words>& texts) {
  const auto child_holds = [&](const SearchQuery& child) { return holds(child, texts); };
  switch (query.kind) {
    case Kind::kPhrase:
      return std::any_of(texts.begin(), texts.end(),
                         [&](const Words& text) { return has_phrase(text, query); });
    case Kind::kAnd:
      return std::all_of(query.children.begin(), query.children.end(), child_holds);
    case Kind::kOr:
      return std::any_of(query.children.begin(), query.children.end(), child_holds);
    case Kind::kNot:
      return !child_holds(query.children.front());
  }
  return false;
}

}  // namespace

SearchQuery SearchQuery::parse(std::string_view expression) {
  return Parser(expression).parse();
}

bool SearchQuery::matches(std::span<const std::string_view> texts) const {
  std::vector<Words> split;
  split.reserve(texts.size());
  for (const std::string_view text : texts) {
    split.push_back(folded_words(text));
  }
  return holds(*this, split);
}

}  // namespace hermod::index
