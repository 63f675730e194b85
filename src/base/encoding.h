#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/buffer.h"
#include "base/error.h"

namespace hermod {

static_assert(std::endian::native == std::endian::little, "every stored format is little-endian");

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void store(char* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

template <typename T>
void put_fixed(Bytes& out, const T& value) {
  store(out.extend(sizeof value), value);
}

/// LEB128: seven bits a byte, lowest first.
inline void put_varint(Bytes& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out.push_back(static_cast<char>(value | 0x80));
  }
  out.push_back(static_cast<char>(value));
}

/// Reads stored bytes front to back. Running past their end is a kDamagedData error.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      fail(ErrorCode::kDamagedData, "a stored structure ends early");
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T>
  T fixed() {
    return load<T>(bytes(sizeof(T)).data());
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    fail(ErrorCode::kDamagedData, "a stored number is too long");
  }

 private:
  std::string_view rest_;
};

}  // namespace hermod
