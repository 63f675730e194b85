#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "proto/table.pb.h"
#include "table/environment.h"
#include "table/journal/journal.h"
#include "table/segments/segment_files.h"
#include "table/snapshot.h"

namespace hermod::table {

Checkpoint checkpoint_of(const proto::Manifest& manifest);

/// A table's segments: the snapshot that queries see, and the manifest that names those on disk.
///
/// A manifest may hold deletes, and a merge may drop rows, of commits after its replay position.
/// That is safe: the binlog has those commits, and a replay ignores rows that are already gone.
///
/// Any thread may call.
class SegmentList {
 public:
  /// Changes a copy of the snapshot. Segments left with no live row are then dropped.
  using Edit = std::function<void(Snapshot&)>;
  using Lock = std::unique_lock<std::mutex>;

  /// Opens no segment.
  SegmentList(Environment& environment, TableId table, const proto::Manifest& manifest,
              Checkpoint checkpoint);

  SegmentFiles& files() { return *files_; }
  std::uint64_t new_file_id() { return next_file_id_++; }

  /// Opens the segments that were on disk at the start, if that is still to do.
  SnapshotPtr snapshot();
  /// Without those, if they are not open yet.
  SnapshotPtr open_segments() const;
  SegmentEntry open(const proto::StoredSegment& stored);
  /// Whether no query holds any of it.
  bool is_unused() const;

  /// Swaps in the edited snapshot. For changes that the binlog holds, or that lose nothing.
  void publish(const Edit& edit);

  /// Held to replace segments in RAM, and to save.
  Lock lock_for_change() { return Lock(change_mutex_); }
  /// Throws if no manifest can be saved, and frees the files of saves that failed.
  void prepare_to_save(const Lock& lock);
  /// Stores the edited snapshot's manifest, then publishes. The edit is applied twice, since
  /// commits go on meanwhile. Its new files must be durable.
  void save(const Lock& lock, const Edit& edit);
  void save(const Lock& lock, const Edit& edit, const Checkpoint& checkpoint);
  void save(const Lock& lock, const Edit& edit, const proto::History& history);
  void save(const Lock& lock, const Edit& edit, const proto::History& history,
            const Checkpoint& checkpoint);
  // As last saved.
  const Checkpoint& checkpoint(const Lock&) const { return saved_; }
  const proto::History& history(const Lock&) const { return history_; }

  /// What the table has in storage, as last saved.
  const proto::RemoteState& remote(const Lock&) const { return remote_; }
  /// Saves it, then removes the local copies that it no longer has.
  void save_remote(const Lock& lock, proto::RemoteState state);
  /// Counts the other saves.
  std::uint64_t changes() const { return changes_; }
  /// The manifest of a snapshot that is as of the saved checkpoint, without the remote state.
  proto::Manifest describe(const Lock& lock, const Snapshot& snapshot) const;

  /// For a dropped table: its files go as queries let go of them.
  void discard(const Lock& lock);

 private:
  Snapshot edited(const Edit& edit) const;
  void swap_in(Snapshot next);
  void open_stored_segments();
  void mark_remote(Snapshot& snapshot);
  proto::Manifest manifest_of(const Snapshot& snapshot, const Checkpoint& checkpoint,
                              std::span<const proto::StoredSegment> unopened) const;
  void store(const Edit& edit, const Checkpoint& checkpoint, proto::RemoteState remote);

  Environment& environment_;
  const TableId table_;
  const std::shared_ptr<SegmentFiles> files_;
  std::atomic<std::uint64_t> next_file_id_;

  std::mutex change_mutex_;
  Checkpoint saved_;
  proto::History history_;
  proto::RemoteState remote_;
  FileNames saved_files_;
  std::atomic<std::uint64_t> changes_ = 0;

  /// Held from copying the snapshot to swapping in the next.
  std::mutex edit_mutex_;
  std::vector<proto::StoredSegment> unopened_;
  std::atomic<bool> is_open_;
  Reservation footer_memory_;

  /// Held only to copy the pointer.
  mutable std::mutex snapshot_mutex_;
  SnapshotPtr snapshot_;
};

}  // namespace hermod::table
