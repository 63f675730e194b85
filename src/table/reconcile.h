#pragma once

#include "table/write.h"

namespace hermod::table {

/// A table's schema after a write: `current` itself if that holds the rows. Null if the write must
/// be decoded again.
SchemaPtr reconcile(const SchemaPtr& current, const Write& write);

}  // namespace hermod::table
