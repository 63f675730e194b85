#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::query {

/// The right side of LIKE or ILIKE, parsed. Any thread may call.
class LikePattern {
 public:
  enum class Case : std::uint8_t { kExact, kIgnored };
  enum class Shape : std::uint8_t {
    kWhole,     ///< `piece`
    kPrefix,    ///< `piece%`
    kSuffix,    ///< `%piece`
    kContains,  ///< `%piece%`
    kGeneral,
  };

  /// Throws kInvalidValue if the pattern ends in its escape character.
  LikePattern(std::string_view pattern, Case letter_case, std::optional<char> escape = {});

  const std::string& text() const { return text_; }
  std::optional<char> escape() const { return escape_; }
  bool ignores_case() const { return case_ == Case::kIgnored; }
  Shape shape() const { return shape_; }
  /// The runs between wildcards, unescaped, and folded if case is ignored. Every match contains
  /// them all. There is exactly one, perhaps empty, unless the shape is kGeneral.
  const std::vector<std::string>& pieces() const { return pieces_; }

  bool matches(std::string_view text) const;

  bool operator==(const LikePattern&) const = default;

 private:
  /// So many `_`, then a literal.
  struct Step {
    std::size_t skipped = 0;
    std::string literal;

    bool operator==(const Step&) const = default;
  };
  /// What lies between two `%`.
  using Section = std::vector<Step>;

  void classify();
  bool matches_exactly(std::string_view text) const;

  std::string text_;
  Case case_;
  std::optional<char> escape_;
  Shape shape_ = Shape::kGeneral;
  std::vector<std::string> pieces_;
  std::vector<Section> sections_;
};

}  // namespace hermod::query
