#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::index {

/// The second argument of match(), parsed: `timeout "connection refused" -retry (db OR cach*)`.
struct SearchQuery {
  enum class Kind { kPhrase, kAnd, kOr, kNot };

  Kind kind = Kind::kAnd;
  /// For kPhrase: case-folded words that must stand together in this order. At least one.
  std::vector<std::string> words;
  /// For kPhrase: the last word need only begin a word of the text.
  bool ends_in_prefix = false;
  /// One for kNot. A kAnd of none matches every text, and a kOr of none no text.
  std::vector<SearchQuery> children;

  /// Throws kSyntax, naming what is wrong and where in the expression.
  static SearchQuery parse(std::string_view expression);

  /// The plain meaning, which the index must agree with: a phrase may be found in any one of the
  /// texts, which are the columns of one row.
  bool matches(std::span<const std::string_view> texts) const;
};

}  // namespace hermod::index
