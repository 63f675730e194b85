#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sql/expression.h"
#include "sql/lexer.h"

namespace hermod::sql {

/// The parser's place in a statement. It remembers what was tried there, to word an error, and
/// keeps the counts that the limits apply to. A spelling is a symbol or an upper-case keyword.
class Cursor {
 public:
  /// Borrows both.
  Cursor(std::string_view text, std::span<const Value> parameters);

  const Token& token() const { return token_; }
  Token next_token() const { return token_at(text_, token_.end()); }
  std::size_t position() const { return token_.position; }
  /// From `start` to the end of the last token taken.
  std::string_view text_since(std::size_t start) const;

  Token take();
  /// Unlike token().is(), these count the spelling as a way to go on from here.
  bool at(std::string_view spelling);
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  /// An optional semicolon, then the end. Also checks that every parameter was used.
  void expect_end();

  /// A quoted name, or a word that is not reserved or starts a dotted name.
  bool at_name() const;
  /// `what` is for the error: "a table name".
  Name take_name(std::string_view what);
  /// Where a name must come, so that even a reserved word is one.
  Name take_any_name(std::string_view what);
  /// Joins `a.b.c` into one name.
  Name take_dotted_name(std::string_view what);
  std::optional<Name> accept_alias();
  std::string take_string(std::string_view what);
  Value take_parameter();
  std::size_t parameters_taken() const { return parameters_taken_; }

  [[noreturn]] void fail_expected(std::string_view what) const;
  /// Lists what was tried at this token.
  [[noreturn]] void fail_unexpected() const;
  /// `what` is a whole subject: "RIGHT JOIN".
  [[noreturn]] void fail_unsupported(std::string_view what, std::string_view cure) const;

  /// Held while parsing anything that can contain itself.
  class Nested {
   public:
    explicit Nested(Cursor& cursor);
    Nested(const Nested&) = delete;
    ~Nested() { --cursor_.nesting_; }

   private:
    Cursor& cursor_;
  };

  /// For each join, window, set operation and WITH query.
  void count_plan_level();
  /// The greatest height of an expression since this was last set.
  std::uint32_t tallest = 0;

 private:
  std::string hint() const;

  std::string_view text_;
  Token token_;
  std::size_t taken_until_ = 0;
  std::vector<std::string_view> tried_;
  /// If the last token was taken as an alias with no AS, it may be a misspelt keyword.
  std::optional<Token> bare_alias_;

  std::span<const Value> parameters_;
  std::vector<bool> parameter_used_;
  std::size_t parameters_taken_ = 0;
  std::size_t question_marks_ = 0;
  std::size_t parameter_bytes_ = 0;

  std::size_t nesting_ = 0;
  std::size_t plan_levels_ = 0;
};

}  // namespace hermod::sql
