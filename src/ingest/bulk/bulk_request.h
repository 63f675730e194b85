#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "ingest/format/lines.h"

namespace hermod::ingest {

/// Each costs memory for its item in the reply, however short it is.
inline constexpr std::size_t kMaxBulkActions = 500'000;
/// Each costs a sync.
inline constexpr std::size_t kMaxBulkTables = 1000;

enum class BulkVerb : std::uint8_t { kIndex, kCreate, kUpdate, kDelete };

std::string_view name_of(BulkVerb verb);

struct BulkAction {
  BulkVerb verb = BulkVerb::kIndex;
  /// Within BulkRequest::tables.
  std::uint32_t table = 0;
  std::optional<std::string_view> id;
  /// The document, which is not yet parsed; for a delete, the action's own line.
  Record source;
};

/// The body of a request to Elasticsearch's bulk API, which it borrows.
struct BulkRequest {
  /// The body is followed by kBufferPadding readable bytes. Throws kBadRequest, naming the line,
  /// for an action that cannot be read, since nothing then tells what the next line is.
  static BulkRequest parse(std::string_view body, std::string_view default_table);

  std::vector<std::string> tables;
  std::vector<BulkAction> actions;
  /// Holds the ids.
  Arena arena;
};

}  // namespace hermod::ingest
