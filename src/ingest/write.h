#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "ingest/write_options.h"

namespace hermod::table {
class Store;
}

namespace hermod::ingest {

struct RowError {
  std::uint64_t line = 0;
  std::string message;

  bool operator==(const RowError&) const = default;
};

struct WriteReply {
  std::uint64_t accepted = 0;
  std::uint64_t rejected = 0;
  /// The first kMaxReportedErrors, by line.
  std::vector<RowError> errors;
  std::vector<std::string> warnings;

  bool operator==(const WriteReply&) const = default;
};

struct WriteRequest {
  std::string table;
  /// Decompressed.
  Bytes body;
  WriteOptions options;
  /// If it was seen before, the first reply is given again and nothing is written.
  std::string idempotency_key;
};

/// Decodes the body on the calling thread and writes its rows as one, creating the table and
/// columns if need be. Bad rows go to `_rejects`. Returns once all is synced, and visible too if
/// the options ask for that. Any thread may call.
///
/// Throws Error, with nothing written, for a fault of the whole request: a bad option or table
/// name, a body past the limit, no room in memory (kOverloaded), a full disk.
WriteReply write(table::Store& database, WriteRequest request);

}  // namespace hermod::ingest
