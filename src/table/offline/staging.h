#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/offline.pb.h"
#include "table/arrange/job.h"
#include "table/segments/segment_list.h"

namespace hermod::table {

/// A build's segments as files of a table. They are durable and in no snapshot, and go with this
/// unless they are attached.
struct StagedBuild {
  std::string name;
  std::uint64_t fingerprint = 0;
  /// Their rows' ids rise from the first segment to the last.
  std::vector<SegmentEntry> segments;
  RowId first_row_id = kNoRow;
  RowId end_row_id = kNoRow;
};

/// Copies a build that fits the table from storage, verifying every page. Writes may go on: the
/// new ids lie far beyond `next_row_id`.
StagedBuild stage_build(Environment& environment, SegmentList& segments,
                        const TableDefinition& definition, const proto::Build& build,
                        RowId next_row_id, const ArrangeJob& job);

}  // namespace hermod::table
