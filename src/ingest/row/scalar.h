#pragma once

#include <cstdint>
#include <string_view>

namespace hermod::ingest {

/// One value as the input spells it. It stays text until its column is known, so that a string
/// column gets what was written and no integer or time passes through a double.
struct Scalar {
  enum class Kind : std::uint8_t {
    kNull,
    /// `true` or `false`.
    kBoolean,
    /// In JSON's grammar.
    kNumber,
    kString,
    /// A string that its format says is a time.
    kTime,
    /// From a format that has no types, such as CSV.
    kCell,
    /// An array, as JSON text.
    kArray,
  };

  Kind kind = Kind::kNull;
  std::string_view text;

  /// An empty cell is NULL.
  static Scalar cell(std::string_view text) {
    return {text.empty() ? Kind::kNull : Kind::kCell, text};
  }
  static Scalar string(std::string_view text) { return {Kind::kString, text}; }

  bool is_null() const { return kind == Kind::kNull; }
};

}  // namespace hermod::ingest
