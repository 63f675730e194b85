#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace hermod::index {

/// How the strings of one chunk are stored. The numbers are part of the format.
enum class ChunkCodec : std::uint16_t {
  /// A zstd frame of the strings' lengths as varints, then their bytes.
  kZstd = 0,
  /// Lower-case hex of one even length, as the bytes that it spells.
  kHex = 1,
  /// Lower-case UUIDs, 16 bytes each.
  kUuid = 2,
};

struct ChunkFormat {
  ChunkCodec codec = ChunkCodec::kZstd;
  /// The stored size of each string, unless the codec is kZstd.
  std::uint16_t packed_size = 0;
};

/// Appends the strings that lie back to back in `bytes`, in the best codec that fits them all.
ChunkFormat encode_chunk(std::string_view bytes, std::span<const std::uint32_t> lengths,
                         Bytes& out);

/// Null if the frame is not one.
std::shared_ptr<const Bytes> decompress_chunk(std::string_view frame);

/// Spells one string of a kHex or kUuid chunk.
void spell_packed(ChunkCodec codec, std::string_view packed, Bytes& out);

}  // namespace hermod::index
