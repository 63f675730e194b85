#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// One field of an OTLP message, in either of its encodings, behind the same member functions.
// Those that read a value throw kBadRequest if it is of another type.

namespace hermod::ingest::otlp {

/// How the two encodings call a field.
struct FieldName {
  std::uint32_t number = 0;
  std::string_view json;
};

/// In Protobuf's wire format. Borrows the bytes.
class WireMember {
 public:
  /// A whole message.
  explicit WireMember(std::string_view message) : bytes_(message) {}

  bool is(const FieldName& name) const { return number_ == name.number; }

  /// Of a message: calls `visit` with each field, and so with each element of a repeated one.
  template <typename Visit>
  void for_each_member(const Visit& visit) const {
    for (std::string_view rest = text(); !rest.empty();) {
      visit(take_first(rest));
    }
  }

  std::string_view text() const;
  std::int64_t integer() const;
  double real() const;
  bool boolean() const { return integer() != 0; }
  /// Bytes, in lower case.
  std::string hexadecimal() const;
  std::string base64() const;

 private:
  WireMember() = default;
  static WireMember take_first(std::string_view& rest);

  std::uint32_t number_ = 0;
  /// One of the two is set.
  std::optional<std::string_view> bytes_;
  std::uint64_t bits_ = 0;
};

/// In OTLP's JSON. Borrows from the parser.
class JsonMember {
 public:
  JsonMember(std::string_view key, simdjson::dom::element value) : key_(key), value_(value) {}

  /// Also as the .proto file spells it.
  bool is(const FieldName& name) const;

  template <typename Visit>
  void for_each_member(const Visit& visit) const {
    for (const auto [key, value] : object()) {
      if (simdjson::dom::array elements; value.get(elements) == simdjson::SUCCESS) {
        for (const simdjson::dom::element element : elements) {
          visit(JsonMember(key, element));
        }
      } else if (!value.is_null()) {
        visit(JsonMember(key, value));
      }
    }
  }

  std::string_view text() const;
  std::int64_t integer() const;
  double real() const;
  bool boolean() const;
  std::string hexadecimal() const;
  std::string base64() const { return std::string(text()); }

 private:
  simdjson::dom::object object() const;
  template <typename T>
  T as(std::string_view expected) const;

  std::string_view key_;
  simdjson::dom::element value_;
};

}  // namespace hermod::ingest::otlp
