#pragma once

#include <cstdint>
#include <string_view>

namespace hermod {

// Stored filters, checksums and shard numbers depend on these functions: they can never change.

/// XXH3, 64 bits.
std::uint64_t hash_bytes(std::string_view bytes);

/// A bijection in which every input bit reaches every output bit.
constexpr std::uint64_t hash_integer(std::uint64_t value) {
  constexpr std::uint64_t kOdd = 0xd6e8feb86659fd93;
  value = (value ^ (value >> 32)) * kOdd;
  value = (value ^ (value >> 32)) * kOdd;
  return value ^ (value >> 32);
}

}  // namespace hermod
