#include "sql/cursor.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "sql/keywords.h"
#include "sql/parser.h"

namespace hermod::sql {
namespace {

/// `$1` can be repeated, and each use copies its value.
constexpr std::size_t kMaxParameterBytes = std::size_t{100} << 20;

void require_utf8(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t offset = 0; offset < text.size();) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length =
        bytes[offset] < 0x80 ? 1
                             : utf8proc_iterate(bytes + offset, text.size() - offset, &character);
    if (length < 0) {
      fail_at(offset, ErrorCode::kSyntax, "the statement is not valid UTF-8; send it as UTF-8");
    }
    offset += length;
  }
}

void require_terminated(const Token& token) {
  if (token.kind != TokenKind::kUnterminated) {
    return;
  }
  const char opening = token.text[0];
  if (opening == '/') {
    fail_at(token.position, ErrorCode::kSyntax, "this comment never ends; close it with */");
  }
  fail_at(token.position, ErrorCode::kSyntax, "this {} never ends; close it with {}",
          opening == '\'' ? "string" : "quoted name", opening);
}

/// A string is not repeated: it may be a password.
std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::kEnd:
      return "the end of the statement";
    case TokenKind::kString:
      return "a string";
    default:
      return quoted_excerpt(token.unquoted());
  }
}

bool is_keyword(std::string_view spelling) {
  return absl::ascii_isalpha(spelling[0]);
}

}  // namespace

Cursor::Cursor(std::string_view text, std::span<const Value> parameters)
    : text_(text), parameters_(parameters), parameter_used_(parameters.size()) {
  if (text.size() > kMaxStatementBytes) {
    fail(ErrorCode::kTooLarge,
         "a statement may have at most 4 MiB, and this one has {} bytes; send rows in bulk to "
         "/v1/tables/NAME/rows instead",
         text.size());
  }
  require_utf8(text);
  tried_.reserve(32);
  take();
}

std::string_view Cursor::text_since(std::size_t start) const {
  return text_.substr(start, taken_until_ - start);
}

Token Cursor::take() {
  const Token taken = token_;
  taken_until_ = taken.end();
  token_ = next_token();
  require_terminated(token_);
  tried_.clear();
  bare_alias_.reset();
  return taken;
}

bool Cursor::at(std::string_view spelling) {
  tried_.push_back(spelling);
  return token_.is(spelling);
}

bool Cursor::accept(std::string_view spelling) {
  if (!at(spelling)) {
    return false;
  }
  take();
  return true;
}

void Cursor::expect(std::string_view spelling) {
  if (!accept(spelling)) {
    fail_unexpected();
  }
}

void Cursor::expect_end() {
  const bool had_semicolon = token_.is(";");
  while (token_.is(";")) {
    take();
  }
  if (token_.kind != TokenKind::kEnd && had_semicolon) {
    fail_at(position(), ErrorCode::kSyntax,
            "a second statement starts here; send one statement at a time");
  }
  if (token_.kind != TokenKind::kEnd) {
    tried_.emplace_back("the end of the statement");
    fail_unexpected();
  }
  const auto unused = std::find(parameter_used_.begin(), parameter_used_.end(), false);
  if (unused != parameter_used_.end()) {
    fail(ErrorCode::kBadRequest, "parameter {} of {} is not used by the statement",
         unused - parameter_used_.begin() + 1, parameters_.size());
  }
}

bool Cursor::at_name() const {
  if (token_.kind != TokenKind::kWord) {
    return token_.kind == TokenKind::kQuotedName;
  }
  return text_.substr(token_.end()).starts_with('.') || !is_reserved(token_);
}

Name Cursor::take_name(std::string_view what) {
  if (!at_name()) {
    fail_expected(what);
  }
  return take_any_name(what);
}

Name Cursor::take_any_name(std::string_view what) {
  if (token_.kind != TokenKind::kWord && token_.kind != TokenKind::kQuotedName) {
    fail_expected(what);
  }
  const Token name = take();
  return {name.unquoted(), name.kind == TokenKind::kQuotedName, name.position};
}

Name Cursor::take_dotted_name(std::string_view what) {
  Name name = take_name(what);
  while (token_.is(".")) {
    take();
    const Name part = take_any_name("the rest of the name");
    name.text += "." + part.text;
    name.quoted = name.quoted || part.quoted;
  }
  return name;
}

std::optional<Name> Cursor::accept_alias() {
  if (accept("AS")) {
    if (token_.kind == TokenKind::kString) {
      const Token alias = take();
      return Name{alias.unquoted(), true, alias.position};
    }
    return take_any_name("an alias");
  }
  if (!can_be_bare_alias(token_)) {
    return std::nullopt;
  }
  const Token written = token_;
  Name alias = take_any_name("an alias");
  bare_alias_ = written;
  return alias;
}

std::string Cursor::take_string(std::string_view what) {
  if (token_.kind != TokenKind::kString) {
    fail_expected(what);
  }
  return take().unquoted();
}

Value Cursor::take_parameter() {
  const Token token = take();
  std::size_t number = 0;
  if (token.text == "?") {
    number = ++question_marks_;
  } else {
    std::from_chars(token.text.data() + 1, token.text.data() + token.text.size(), number);
  }
  ++parameters_taken_;
  if (question_marks_ != 0 && question_marks_ != parameters_taken_) {
    fail_at(token.position, ErrorCode::kSyntax, "write parameters as either ? or $1, not both");
  }
  if (number == 0 || number > parameters_.size()) {
    fail_at(token.position, ErrorCode::kBadRequest,
            R"(this parameter has no value: "params" holds {})", parameters_.size());
  }
  const Value& value = parameters_[number - 1];
  parameter_bytes_ += value.as_string().size();
  if (parameter_bytes_ > kMaxParameterBytes) {
    fail_at(token.position, ErrorCode::kTooLarge,
            "a statement's parameters may add up to 100 MiB, counting each use");
  }
  parameter_used_[number - 1] = true;
  return value;
}

std::string Cursor::hint() const {
  std::vector<std::string> candidates;
  for (const std::string_view spelling : tried_) {
    if (is_keyword(spelling)) {
      candidates.emplace_back(spelling);
    }
  }
  if (bare_alias_ && bare_alias_->kind == TokenKind::kWord) {
    std::string suggestion = suggestion_for(bare_alias_->text, candidates);
    if (!suggestion.empty()) {
      return suggestion.insert(suggestion.size() - 1, " for " + describe(*bare_alias_));
    }
  }
  return token_.kind == TokenKind::kWord && !is_reserved(token_)
             ? suggestion_for(token_.text, candidates)
             : "";
}

void Cursor::fail_expected(std::string_view what) const {
  const std::string cure =
      is_reserved(token_) ? "; if that is a name, put it in double quotes" : hint();
  fail_at(position(), ErrorCode::kSyntax, "expected {}, found {}{}", what, describe(token_), cure);
}

void Cursor::fail_unexpected() const {
  std::vector<std::string> choices;
  for (const std::string_view spelling : tried_) {
    std::string choice =
        is_keyword(spelling) ? std::string(spelling) : fmt::format("'{}'", spelling);
    if (std::find(choices.begin(), choices.end(), choice) == choices.end()) {
      choices.push_back(std::move(choice));
    }
  }
  HERMOD_CHECK(!choices.empty());
  const std::string others = fmt::to_string(fmt::join(choices.begin(), choices.end() - 1, ", "));
  fail_at(position(), ErrorCode::kSyntax, "expected {}{}{}, found {}{}", others,
          others.empty() ? "" : " or ", choices.back(), describe(token_), hint());
}

void Cursor::fail_unsupported(std::string_view what, std::string_view cure) const {
  fail_at(position(), ErrorCode::kSyntax, "{} is not supported; {}", what, cure);
}

Cursor::Nested::Nested(Cursor& cursor) : cursor_(cursor) {
  if (cursor.nesting_ == kMaxNesting) {
    fail_at(cursor.position(), ErrorCode::kLimitExceeded,
            "expressions and subqueries may be nested at most {} deep", kMaxNesting);
  }
  ++cursor.nesting_;
}

void Cursor::count_plan_level() {
  if (++plan_levels_ > kMaxNesting) {
    fail_at(position(), ErrorCode::kLimitExceeded,
            "a statement may have at most {} joins, windows and WITH queries", kMaxNesting);
  }
}

}  // namespace hermod::sql
