#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

namespace hermod::ingest {

/// Sixteen bytes, which every processor compares at once. Bit i of a mask stands for byte i.
class SixteenBytes {
 public:
  static constexpr std::size_t kSize = 16;

  explicit SixteenBytes(const char* bytes)
      : bytes_(hwy::HWY_NAMESPACE::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(bytes))) {}

  std::uint64_t equal_to(char byte) const { return bits_of(bytes_ == all(byte)); }
  std::uint64_t below(char byte) const { return bits_of(bytes_ < all(byte)); }
  std::uint64_t same_as(const SixteenBytes& other) const { return bits_of(bytes_ == other.bytes_); }

 private:
  using Tag = hwy::HWY_NAMESPACE::FixedTag<std::uint8_t, kSize>;
  using Lanes = hwy::HWY_NAMESPACE::Vec<Tag>;

  static Lanes all(char byte) { return hwy::HWY_NAMESPACE::Set(Tag(), byte); }
  static std::uint64_t bits_of(hwy::HWY_NAMESPACE::Mask<Tag> mask) {
    std::uint64_t bits = 0;
    hwy::HWY_NAMESPACE::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  }

  Lanes bytes_;
};

}  // namespace hermod::ingest
