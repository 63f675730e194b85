#pragma once

#include <cstddef>
#include <cstdint>

#include "cluster/log/log.h"

namespace hermod::cluster {

/// Well below the 1 MB that brokers take by default.
inline constexpr std::size_t kChunkBytes = 512 << 10;
inline constexpr std::uint32_t kLogFormatVersion = 1;

/// A record is cut into chunks of kChunkBytes, a Kafka message each, whose key is this in
/// little-endian. The last is sent only when the others are in the log, and is the record's place
/// there: without it they mean nothing. Chunks of other records may lie in between.
struct ChunkKey {
  std::uint32_t version = kLogFormatVersion;
  std::uint16_t index = 0;
  std::uint16_t count = 0;
  RecordId record = 0;
  /// In the last of several: the least offset of the others.
  std::int64_t first_offset = 0;

  bool is_last() const { return index + 1 == count; }
};

static_assert(sizeof(ChunkKey) == 24);

}  // namespace hermod::cluster
