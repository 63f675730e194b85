#pragma once

#include <functional>
#include <span>

#include "index/segment_writer.h"
#include "table/environment.h"
#include "table/segments/segment_files.h"
#include "table/snapshot.h"

namespace hermod::table {

/// What a new segment is to be.
struct SegmentOrder {
  const TableDefinition& definition;
  /// Its id, place and phase.
  SegmentEntry entry;
  /// The segments whose text files it may point into.
  std::span<const SegmentEntry> sources;
  Workers workers;
  std::function<void()> checkpoint = [] {};
};

/// Has `write` fill the files of a segment, in RAM or durably on disk, and opens it.
SegmentEntry make_segment(Environment& environment, SegmentFiles& files, const SegmentOrder& order,
                          const std::function<void(const index::SegmentTarget&)>& write);

/// Writes and syncs the bytes of a segment in RAM. The caller syncs the directory.
index::SegmentPtr copy_to_disk(SegmentFiles& files, const SegmentEntry& entry);

}  // namespace hermod::table
