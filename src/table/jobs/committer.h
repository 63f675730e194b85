#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "table/fair_mutex.h"
#include "table/journal/journal.h"
#include "table/segments/segment_list.h"
#include "table/table.h"

namespace hermod::table {

/// Turns a table's buffer into segments in RAM, and publishes them with their deletes in one
/// swap. Writers wait only while the buffer is exchanged. Any thread may call.
class Committer {
 public:
  struct Flushable {
    Journal::Cut cut;
    /// Holds the rows before the cut and no others.
    SnapshotPtr snapshot;
  };

  Committer(Environment& environment, Journal& journal, SegmentList& segments);

  void commit();
  Flushable commit_for_flush();
  /// While the result is held, the snapshot has every write and no other can come.
  Journal::Lock commit_and_hold_writers();
  /// For a dropped table.
  void discard();
  /// Throws while a damaged or unreachable file keeps acknowledged writes from being committed.
  void check_is_current() const;

  void listen(std::weak_ptr<const Table::CommitListener> listener);

 private:
  /// If this fails, the rows go back to the journal, under `lock`, which may be held or not.
  void publish(WriteBuffer sealed, Journal::Lock& lock);
  void note_damage(std::optional<Error> damage);
  /// Returns the segments that it added.
  std::vector<SegmentEntry> try_publish(WriteBuffer& sealed);
  std::vector<SegmentEntry> build_segments(const WriteBuffer& sealed);
  void tell_listeners(Snapshot added);

  Environment& environment_;
  Journal& journal_;
  SegmentList& segments_;

  /// Taken before the journal's lock.
  FairMutex mutex_;

  mutable std::mutex damage_mutex_;
  std::optional<Error> damage_;

  std::mutex listeners_mutex_;
  std::vector<std::weak_ptr<const Table::CommitListener>> listeners_;
};

}  // namespace hermod::table
