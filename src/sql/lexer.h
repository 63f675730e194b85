#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hermod::sql {

enum class TokenKind : std::uint8_t {
  kEnd,
  kWord,  ///< A keyword or an unquoted name.
  kQuotedName,
  kString,
  kInteger,
  kDecimal,
  kParameter,     ///< `?` or `$1`
  kSymbol,        ///< An operator, punctuation, or any other character.
  kUnterminated,  ///< A string, quoted name or comment that runs to the end of the text.
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  /// As written, quotes included.
  std::string_view text;
  std::size_t position = 0;

  std::size_t end() const { return position + text.size(); }

  /// Whether this is the symbol, or the keyword (given in upper case) in any case.
  bool is(std::string_view spelling) const {
    if (text.size() != spelling.size()) {
      return false;
    }
    if (kind != TokenKind::kWord) {
      return kind == TokenKind::kSymbol && text == spelling;
    }
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool lower = text[i] >= 'a' && text[i] <= 'z';
      if ((lower ? text[i] - 'a' + 'A' : text[i]) != spelling[i]) {
        return false;
      }
    }
    return true;
  }

  /// The text without quotes, and with doubled quotes made single.
  std::string unquoted() const;
};

/// The first token at or after `offset`, skipping space and comments. Never fails.
Token token_at(std::string_view text, std::size_t offset);

}  // namespace hermod::sql
