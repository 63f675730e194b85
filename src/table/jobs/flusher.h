#pragma once

#include <vector>

#include "table/jobs/committer.h"
#include "table/segments/segment_list.h"

namespace hermod::table {

/// Moves to disk all that a replay would rebuild of one table, so that the binlog can let go of
/// it. Writes and commits go on meanwhile.
class Flusher {
 public:
  Flusher(Environment& environment, Journal& journal, SegmentList& segments, Committer& committer)
      : environment_(environment), journal_(journal), segments_(segments), committer_(committer) {}

  /// Returns the open segments exactly as of the saved checkpoint: unlike the saved manifest, with
  /// no delete of a later commit.
  Snapshot flush(const SegmentList::Lock& lock);
  /// Of a shard: the replies that have been flushed, until they are published too.
  Replies& unpublished_replies(const SegmentList::Lock& /*lock*/) { return unpublished_replies_; }

 private:
  Snapshot store(const SegmentList::Lock& lock);
  std::vector<SegmentEntry> merge_small_segments(const Snapshot& snapshot);

  Environment& environment_;
  Journal& journal_;
  SegmentList& segments_;
  Committer& committer_;
  Replies unpublished_replies_;
};

}  // namespace hermod::table
