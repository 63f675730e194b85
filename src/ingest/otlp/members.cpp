#include "ingest/otlp/members.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <google/protobuf/io/coded_stream.h>

#include <bit>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::ingest::otlp {
namespace {

enum WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

[[noreturn]] void fail_wire(std::string_view problem) {
  fail(ErrorCode::kBadRequest, "this is not an OTLP logs request in Protobuf: {}", problem);
}

bool read_bits(google::protobuf::io::CodedInputStream& input, std::uint32_t type,
               std::uint64_t& bits) {
  if (type == kFixed64) {
    return input.ReadLittleEndian64(&bits);
  }
  if (type == kFixed32) {
    std::uint32_t low = 0;
    const bool is_read = input.ReadLittleEndian32(&low);
    bits = low;
    return is_read;
  }
  return (type == kVarint || type == kDelimited) && input.ReadVarint64(&bits);
}

std::string in_camel_case(std::string_view name) {
  std::string camel;
  for (std::size_t i = 0; i < name.size(); ++i) {
    camel += name[i] == '_' && i + 1 < name.size() ? absl::ascii_toupper(name[++i]) : name[i];
  }
  return camel;
}

}  // namespace

WireMember WireMember::take_first(std::string_view& rest) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(rest.data()),
                                               static_cast<int>(rest.size()));
  const std::uint32_t tag = input.ReadTag();
  const std::uint32_t type = tag & 7;
  WireMember member;
  member.number_ = tag >> 3;
  if (member.number_ == 0 || !read_bits(input, type, member.bits_)) {
    fail_wire("a field is malformed");
  }
  rest.remove_prefix(input.CurrentPosition());
  if (type == kDelimited) {
    if (member.bits_ > rest.size()) {
      fail_wire("it is cut short");
    }
    member.bytes_ = rest.substr(0, member.bits_);
    rest.remove_prefix(member.bits_);
  }
  return member;
}

std::string_view WireMember::text() const {
  if (!bytes_) {
    fail_wire("a number stands where a string or a message belongs");
  }
  return *bytes_;
}

std::int64_t WireMember::integer() const {
  if (bytes_) {
    fail_wire("a string or a message stands where a number belongs");
  }
  return static_cast<std::int64_t>(bits_);
}

double WireMember::real() const {
  return std::bit_cast<double>(integer());
}

std::string WireMember::hexadecimal() const {
  return absl::BytesToHexString({text().data(), text().size()});
}

std::string WireMember::base64() const {
  return absl::Base64Escape({text().data(), text().size()});
}

bool JsonMember::is(const FieldName& name) const {
  return key_ == name.json ||
         (key_.size() > name.json.size() && key_.find('_') != std::string_view::npos &&
          in_camel_case(key_) == name.json);
}

template <typename T>
T JsonMember::as(std::string_view expected) const {
  T value{};
  if (value_.get(value) != simdjson::SUCCESS) {
    fail(ErrorCode::kBadRequest, "this is not an OTLP logs request in JSON: {} must be {}",
         quoted_excerpt(key_), expected);
  }
  return value;
}

simdjson::dom::object JsonMember::object() const {
  return as<simdjson::dom::object>("an object");
}

std::string_view JsonMember::text() const {
  return as<std::string_view>("a string");
}

std::int64_t JsonMember::integer() const {
  const std::optional<std::int64_t> quoted =
      value_.is_string() ? parse_whole_number(text()) : std::nullopt;
  return quoted ? *quoted : as<std::int64_t>("a 64-bit integer");
}

double JsonMember::real() const {
  double quoted = 0;
  const bool is_quoted = value_.is_string() && absl::SimpleAtod(std::string(text()), &quoted);
  return is_quoted ? quoted : as<double>("a number");
}

bool JsonMember::boolean() const {
  return as<bool>("true or false");
}

std::string JsonMember::hexadecimal() const {
  return absl::AsciiStrToLower(std::string(text()));
}

}  // namespace hermod::ingest::otlp
