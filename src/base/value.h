#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <utility>

#include "base/type.h"

namespace hermod {

/// One typed value that owns its bytes: a literal, a parameter, a partition's key. Rows in bulk
/// travel as a Vector or a Doclist instead.
class Value {
 public:
  static Value null(Type type) { return {type, State::kNull, 0, {}}; }
  static Value of_slot(Type type, std::int64_t slot) { return {type, State::kSet, slot, {}}; }
  static Value boolean(bool value) { return of_slot(Type::kBoolean, value ? 1 : 0); }
  static Value bigint(std::int64_t value) { return of_slot(Type::kBigint, value); }
  static Value real(double value) {
    return of_slot(Type::kDouble, std::bit_cast<std::int64_t>(value));
  }
  static Value timestamp(std::int64_t nanoseconds) {
    return of_slot(Type::kTimestamp, nanoseconds);
  }
  static Value string(std::string value, Type type = Type::kVarchar) {
    return {type, State::kSet, 0, std::move(value)};
  }

  Value() = default;

  Type type() const { return type_; }
  bool is_null() const { return state_ == State::kNull; }
  /// The integer, the time in nanoseconds, 0 or 1, or the bits of a DOUBLE.
  std::int64_t slot() const { return slot_; }
  double as_double() const { return std::bit_cast<double>(slot_); }
  const std::string& as_string() const { return string_; }

  /// Identity, not SQL's `=`: the types must match, and NULL equals NULL.
  bool operator==(const Value&) const = default;

 private:
  enum class State : std::uint8_t { kNull, kSet };

  Value(Type type, State state, std::int64_t slot, std::string string)
      : type_(type), state_(state), slot_(slot), string_(std::move(string)) {}

  Type type_ = Type::kVarchar;
  State state_ = State::kNull;
  std::int64_t slot_ = 0;
  std::string string_;
};

}  // namespace hermod
