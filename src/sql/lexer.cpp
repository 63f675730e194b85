#include "sql/lexer.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace hermod::sql {
namespace {

constexpr std::size_t kNever = std::string_view::npos;
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"->>", "->", "<=", ">=", "<>", "<<", ">>", "!=", "!~", "==", "||", "::", "//", "**"});

char at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool starts_word(char c) {
  return absl::ascii_isalpha(c) || c == '_' || c == '@' || static_cast<unsigned char>(c) >= 0x80;
}

bool continues_word(char c) {
  return starts_word(c) || is_digit(c) || c == '$';
}

/// The length of a no-break space or a byte order mark, which pasted and saved SQL has; else 0.
std::size_t wide_space_length(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  for (const std::string_view space : {"\xc2\xa0", "\xef\xbb\xbf"}) {
    if (rest.starts_with(space)) {
      return space.size();
    }
  }
  return 0;
}

std::size_t end_of_word(std::string_view text, std::size_t offset) {
  while (continues_word(at(text, offset)) && wide_space_length(text, offset) == 0) {
    ++offset;
  }
  return offset;
}

/// Digits may be grouped, as in 1_000_000.
std::size_t end_of_digits(std::string_view text, std::size_t offset) {
  while (is_digit(at(text, offset))) {
    const bool grouped = at(text, offset + 1) == '_' && is_digit(at(text, offset + 2));
    offset += grouped ? 2 : 1;
  }
  return offset;
}

std::size_t end_of_fraction_and_exponent(std::string_view text, std::size_t offset) {
  if (at(text, offset) == '.') {
    offset = end_of_digits(text, offset + 1);
  }
  if (at(text, offset) != 'e' && at(text, offset) != 'E') {
    return offset;
  }
  const bool has_sign = at(text, offset + 1) == '+' || at(text, offset + 1) == '-';
  const std::size_t digits = offset + (has_sign ? 2 : 1);
  return is_digit(at(text, digits)) ? end_of_digits(text, digits) : offset;
}

std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  const char quote = text[start];
  std::size_t closing = text.find(quote, start + 1);
  while (closing != kNever && at(text, closing + 1) == quote) {
    closing = text.find(quote, closing + 2);
  }
  return closing == kNever ? kNever : closing + 1;
}

/// Block comments nest.
std::size_t end_of_block_comment(std::string_view text, std::size_t offset) {
  std::size_t open = 0;
  while (offset < text.size()) {
    const std::string_view pair = text.substr(offset, 2);
    if (pair != "/*" && pair != "*/") {
      ++offset;
      continue;
    }
    offset += 2;
    open = pair == "/*" ? open + 1 : open - 1;
    if (open == 0) {
      return offset;
    }
  }
  return kNever;
}

/// Stops at the start of a comment that never ends.
std::size_t skip_space(std::string_view text, std::size_t offset) {
  while (offset < text.size()) {
    if (absl::ascii_isspace(text[offset])) {
      ++offset;
    } else if (const std::size_t length = wide_space_length(text, offset)) {
      offset += length;
    } else if (text[offset] == '-' && at(text, offset + 1) == '-') {
      offset = std::min(text.find_first_of("\r\n", offset), text.size());
    } else if (text[offset] == '/' && at(text, offset + 1) == '*') {
      const std::size_t end = end_of_block_comment(text, offset);
      if (end == kNever) {
        break;
      }
      offset = end;
    } else {
      break;
    }
  }
  return offset;
}

/// In `items.0.name` the dots are separators and the 0 is a name.
bool is_dot_in_name(std::string_view text, std::size_t offset) {
  const char before = at(text, offset - 1);
  return at(text, offset) == '.' && (continues_word(before) || before == '"' || before == '`');
}

std::size_t end_of_symbol(std::string_view text, std::size_t start) {
  for (const std::string_view symbol : kLongSymbols) {
    if (symbol[0] == text[start] && text.substr(start).starts_with(symbol)) {
      return start + symbol.size();
    }
  }
  return start + 1;
}

}  // namespace

std::string Token::unquoted() const {
  if (kind != TokenKind::kString && kind != TokenKind::kQuotedName) {
    return std::string(text);
  }
  std::string plain;
  plain.reserve(text.size() - 2);
  for (std::size_t i = 1; i + 1 < text.size(); i += text[i] == text[0] ? 2 : 1) {
    plain += text[i];
  }
  return plain;
}

Token token_at(std::string_view text, std::size_t offset) {
  const std::size_t start = skip_space(text, offset);
  const auto token = [&](TokenKind kind, std::size_t end) {
    return end == kNever ? Token{TokenKind::kUnterminated, text.substr(start), start}
                         : Token{kind, text.substr(start, end - start), start};
  };
  if (start == text.size()) {
    return token(TokenKind::kEnd, start);
  }
  const char first = text[start];
  const char second = at(text, start + 1);
  if (starts_word(first) || (is_digit(first) && is_dot_in_name(text, start - 1))) {
    return token(TokenKind::kWord, end_of_word(text, start));
  }
  if (is_digit(first) || (first == '.' && is_digit(second) && !is_dot_in_name(text, start))) {
    const std::size_t whole = end_of_digits(text, start);
    const std::size_t end = end_of_fraction_and_exponent(text, whole);
    return token(end == whole ? TokenKind::kInteger : TokenKind::kDecimal, end);
  }
  if (first == '\'') {
    return token(TokenKind::kString, end_of_quoted(text, start));
  }
  if (first == '"' || first == '`') {
    return token(TokenKind::kQuotedName, end_of_quoted(text, start));
  }
  if (first == '?') {
    return token(TokenKind::kParameter, start + 1);
  }
  if (first == '$' && is_digit(second)) {
    return token(TokenKind::kParameter, end_of_digits(text, start + 1));
  }
  if (first == '/' && second == '*') {
    return token(TokenKind::kUnterminated, kNever);
  }
  return token(TokenKind::kSymbol, end_of_symbol(text, start));
}

}  // namespace hermod::sql
