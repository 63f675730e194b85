#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/buffer.h"
#include "base/hash.h"

namespace hermod::wal {

/// A byte's offset in the whole log. A file is named by the position of its first byte.
using Position = std::uint64_t;

// Binlog frame, format 1. Little-endian.
//   offset  size  field
//        0     3  "HRB"
//        3     1  the format's version
//        4     4  h, the header's size
//        8     8  n, the payload's size
//       16     8  the frame's own position
//       24     8  the position up to which the log was synced when the frame was written
//       32     8  XXH3 of the header
//       40     8  XXH3 of the payload
//       48     8  XXH3 of bytes [0, 48)
//       56     h  the header
//   56 + h     n  the payload
inline constexpr std::size_t kFramePrefixBytes = 56;

/// Hashed when it is made, which needs no lock.
struct Payload {
  explicit Payload(Bytes content = {})
      : bytes(std::move(content)), hash(hash_bytes(view_of(bytes))) {}

  Bytes bytes;
  std::uint64_t hash;
};

struct Frame {
  Position position = 0;
  Position synced = 0;
  std::string_view header;
  std::string_view payload;

  Position end() const { return position + kFramePrefixBytes + header.size() + payload.size(); }
};

/// All of a frame that comes before its payload.
Bytes frame_start(const Frame& frame, std::uint64_t payload_hash);

/// The frame that starts at `bytes`, if it is whole and belongs at `position`. Throws kDamagedData
/// if it has another format.
std::optional<Frame> parse_frame(std::string_view bytes, Position position);

/// Whether a frame within `bytes`, which start at `position`, says that this position was synced.
bool was_synced(std::string_view bytes, Position position);

}  // namespace hermod::wal
