#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/doclist.h"
#include "base/hash.h"
#include "base/schema.h"

namespace hermod::table {

/// The primary key of each row as bytes, which the catalog stores and shards are chosen by. A
/// number is its ordered key, big-endian; a string is its length as a varint, then its bytes.
class EncodedKeys {
 public:
  EncodedKeys(const Doclist& rows, const Schema& schema);

  /// Empty if the row lacks a part of its key.
  std::string_view operator[](std::uint32_t row) const {
    return view_of(bytes_).substr(starts_[row], starts_[row + 1] - starts_[row]);
  }

 private:
  Bytes bytes_;
  Buffer<std::size_t> starts_;
};

inline std::uint32_t shard_of_key(std::string_view encoded, std::uint32_t shards) {
  return hash_bytes(encoded) % shards;
}

}  // namespace hermod::table
