#pragma once

#include <cstdint>
#include <string_view>

namespace hermod {

/// The numbers are stored in the binlog, the catalog and segments.
enum class Type : std::uint8_t {
  kBoolean = 1,
  kBigint = 2,
  kDouble = 3,
  kTimestamp = 4,  ///< Nanoseconds since 1970, UTC.
  kVarchar = 5,
  kText = 6,
};

/// Strings are held as UTF-8 bytes. Every other type is held in a 64-bit slot: a DOUBLE as its
/// bits, a BOOLEAN as 0 or 1.
constexpr bool is_string(Type type) {
  return type == Type::kVarchar || type == Type::kText;
}

constexpr bool is_numeric(Type type) {
  return type == Type::kBigint || type == Type::kDouble;
}

/// The SQL spelling, such as "BIGINT".
constexpr std::string_view name_of(Type type) {
  switch (type) {
    case Type::kBoolean:
      return "BOOLEAN";
    case Type::kBigint:
      return "BIGINT";
    case Type::kDouble:
      return "DOUBLE";
    case Type::kTimestamp:
      return "TIMESTAMP";
    case Type::kVarchar:
      return "VARCHAR";
    case Type::kText:
      return "TEXT";
  }
  return "";
}

}  // namespace hermod
