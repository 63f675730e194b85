#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/encoding.h"
#include "base/error.h"
#include "base/hash.h"

// Small objects in storage: a Protobuf message with a version, then its XXH3, under a name that
// starts with a number.
namespace hermod::table {

/// None for a name that is not ours.
inline std::optional<std::uint64_t> leading_number(std::string_view name) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

template <typename Message>
std::string seal(const Message& message) {
  Bytes bytes(message.SerializeAsString());
  put_fixed(bytes, hash_bytes(view_of(bytes)));
  return std::string(view_of(bytes));
}

/// Throws kDamagedData, naming the URL.
template <typename Message>
Message unseal(std::string_view bytes, std::uint32_t version, const std::string& url) {
  const std::size_t size = bytes.size() - sizeof(std::uint64_t);
  Message message;
  if (bytes.size() < sizeof(std::uint64_t) ||
      load<std::uint64_t>(bytes.data() + size) != hash_bytes(bytes.substr(0, size)) ||
      !message.ParseFromArray(bytes.data(), static_cast<int>(size))) {
    fail(ErrorCode::kDamagedData, "{} is damaged: its checksum is wrong", url);
  }
  if (message.version() != version) {
    fail(ErrorCode::kDamagedData, "{} has format {}, and this Hermod reads format {}", url,
         message.version(), version);
  }
  return message;
}

}  // namespace hermod::table
