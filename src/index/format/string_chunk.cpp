#include "index/format/string_chunk.h"

#include <zstd.h>

#include <algorithm>
#include <array>

#include "base/encoding.h"

namespace hermod::index {
namespace {

constexpr int kCompressionLevel = 1;
constexpr std::size_t kLongestHex = 128;
constexpr std::size_t kUuidLength = 36;
constexpr std::array<std::size_t, 4> kUuidDashes = {8, 13, 18, 23};
/// A chunk is cut at 32 KiB, so only a row at its own limit, escaped, comes near this.
constexpr std::size_t kLargestChunkBytes = 256 << 20;

/// Packs pairs of lower-case hex digits, or returns false. Free of branches so that it vectorises.
bool pack_hex(std::string_view digits, char* __restrict out) {
  const auto* in = reinterpret_cast<const std::uint8_t*>(digits.data());
  std::uint8_t invalid = 0;
  const auto nibble = [&](std::uint8_t digit) {
    const bool is_decimal = static_cast<std::uint8_t>(digit - '0') < 10;
    const bool is_letter = static_cast<std::uint8_t>(digit - 'a') < 6;
    invalid |= static_cast<std::uint8_t>(is_decimal == is_letter);
    return static_cast<std::uint8_t>((digit & 15) + (is_letter ? 9 : 0));
  };
  for (std::size_t i = 0; i < digits.size() / 2; ++i) {
    const std::uint8_t high = nibble(in[2 * i]);
    out[i] = static_cast<char>(high << 4 | nibble(in[2 * i + 1]));
  }
  return invalid == 0;
}

/// The digits of UUIDs that lie back to back, or nothing if a dash is missing.
Bytes without_dashes(std::string_view uuids) {
  Bytes digits;
  for (; !uuids.empty(); uuids.remove_prefix(kUuidLength)) {
    std::size_t begin = 0;
    for (const std::size_t dash : kUuidDashes) {
      if (uuids[dash] != '-') {
        return {};
      }
      digits.append(uuids.substr(begin, dash - begin));
      begin = dash + 1;
    }
    digits.append(uuids.substr(begin, kUuidLength - begin));
  }
  return digits;
}

bool try_hex(std::string_view digits, Bytes& out) {
  const std::size_t before = out.size();
  if (!digits.empty() && pack_hex(digits, out.extend(digits.size() / 2))) {
    return true;
  }
  out.resize(before);
  return false;
}

void compress(std::string_view bytes, std::span<const std::uint32_t> lengths, Bytes& out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  Bytes plain;
  plain.reserve(lengths.size() * 2 + bytes.size());
  for (const std::uint32_t length : lengths) {
    put_varint(plain, length);
  }
  plain.append(bytes);
  const std::size_t before = out.size();
  const std::size_t room = ZSTD_compressBound(plain.size());
  const std::size_t size = ZSTD_compressCCtx(context.get(), out.extend(room), room, plain.data(),
                                             plain.size(), kCompressionLevel);
  HERMOD_CHECK(ZSTD_isError(size) == 0);
  out.resize(before + size);
}

}  // namespace

ChunkFormat encode_chunk(std::string_view bytes, std::span<const std::uint32_t> lengths,
                         Bytes& out) {
  const std::uint32_t length = lengths.front();
  const bool same_lengths =
      std::count(lengths.begin(), lengths.end(), length) == std::ssize(lengths);
  if (same_lengths && length == kUuidLength && try_hex(view_of(without_dashes(bytes)), out)) {
    return {ChunkCodec::kUuid, 16};
  }
  if (same_lengths && length % 2 == 0 && length <= kLongestHex && try_hex(bytes, out)) {
    return {ChunkCodec::kHex, static_cast<std::uint16_t>(length / 2)};
  }
  compress(bytes, lengths, out);
  return {};
}

std::shared_ptr<const Bytes> decompress_chunk(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kLargestChunkBytes) {
    return nullptr;
  }
  auto plain = std::make_shared<Bytes>(size);
  const std::size_t written =
      ZSTD_decompressDCtx(context.get(), plain->data(), size, frame.data(), frame.size());
  return written == size ? plain : nullptr;
}

void spell_packed(ChunkCodec codec, std::string_view packed, Bytes& out) {
  const auto digit = [](std::uint8_t nibble) {
    return static_cast<char>(nibble + (nibble < 10 ? '0' : 'a' - 10));
  };
  out.resize(packed.size() * 2);
  char* __restrict digits = out.data();
  for (std::size_t i = 0; i < packed.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(packed[i]);
    digits[2 * i] = digit(byte >> 4);
    digits[2 * i + 1] = digit(byte & 15);
  }
  if (codec == ChunkCodec::kUuid && packed.size() == 16) {
    for (const std::size_t dash : kUuidDashes) {
      out.push_back('-');
      std::rotate(out.begin() + dash, out.end() - 1, out.end());
    }
  }
}

}  // namespace hermod::index
