#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "table/keys/key_index.h"
#include "table/keys/row_editor.h"
#include "table/snapshot.h"
#include "table/write.h"

namespace hermod::table {

/// What a write comes to on a table with a key: absolute values, and one row a key.
struct Resolution {
  /// With their ids.
  Doclist rows;
  std::vector<KeyChange> changes;
  std::vector<RefusedRow> refused;
  /// The schema, marked where an increment has passed what a DOUBLE holds.
  SchemaPtr schema;
};

/// Changes nothing. `snapshot` is asked only if a patch needs a row that is not in memory.
Resolution resolve(const Write& write, const SchemaPtr& schema, const KeyIndex& keys,
                   const std::function<SnapshotPtr()>& snapshot, const EditSetting& setting);

/// The write that deletes some rows, given as one set for each segment.
Write deletion_of(const Snapshot& snapshot, std::span<const index::RowSet> rows);

}  // namespace hermod::table
