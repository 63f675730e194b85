#pragma once

#include <cstdint>
#include <optional>

#include "proto/table.pb.h"
#include "table/definition.h"
#include "table/segments/segment_files.h"

// What offload and retention have to do, and when, by a table's saved manifest alone, so that a
// closed table need not be opened to ask. Times are nanoseconds since 1970.

namespace hermod::table {

/// None is never.
using Due = std::optional<std::int64_t>;

inline constexpr std::int64_t kAtOnce = 0;
inline constexpr std::int64_t kEndOfTime = INT64_MAX;

Due earliest(Due one, Due other);

/// When the changes since the last publication have waited for `offload_after`.
Due publication_due(const proto::Manifest& manifest);
/// Published files that the table no longer has, and that are worth a publication to be rid of.
FileNames files_to_release(const proto::Manifest& manifest);
/// Published files whose local copies are due to go by then.
FileNames files_to_evict(const proto::Manifest& manifest, std::int64_t time);
/// When there is any of the above, or garbage to collect.
Due offload_due(const proto::Manifest& manifest);

/// When `retention` drops a partition.
Due expiry_of(const TableDefinition& definition, const Value& partition);
Due retention_due(const proto::Manifest& manifest);

}  // namespace hermod::table
