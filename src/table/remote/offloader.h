#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "table/jobs/flusher.h"
#include "table/remote/uploader.h"

namespace hermod::table {

/// Publishes one table to storage, and moves its files there. A publication holds the whole table
/// as of one flush, so it uploads young segments too, and their local copies go later. Writes,
/// commits and queries go on meanwhile, and it can be killed at any instant.
///
/// Calls throw kUnavailable while the storage is out of reach, kForbidden once another server has
/// adopted the table, and kBadRequest if there is no storage. Any thread may call.
class Offloader {
 public:
  Offloader(Environment& environment, Journal& journal, SegmentList& segments, Flusher& flusher);

  /// Publishes every write that has returned, and keeps the local copies.
  void publish(const CheckRunning& check);
  /// The same, and removes them.
  void offload(const CheckRunning& check);
  /// Does what upkeep.h says is due.
  void run_due(const CheckRunning& check);

  bool is_idle();

 private:
  /// The table as of a flush.
  struct Cut {
    proto::Manifest manifest;
    std::int64_t time = 0;
    /// SegmentList::changes() then.
    std::uint64_t changes = 0;
    /// The published files that are still needed.
    std::vector<proto::RemoteFile> kept;
    FileNames to_upload;
    std::vector<storage::PagedFilePtr> held;
    /// Those that no manifest has yet.
    Replies replies;
  };

  void record(const CheckRunning& check, const std::function<void()>& work);
  proto::Manifest saved_manifest() const;
  proto::RemoteState state();
  void change_state(const std::function<void(proto::RemoteState&)>& change);
  TableFolder folder();

  void publish_cut();
  Cut take_cut();
  proto::PublishedManifest describe(const Cut& cut, const std::vector<proto::RemoteFile>& uploaded);
  /// Learns what became of pending attempts. Returns the token of one that was published.
  std::optional<std::uint64_t> confirm_ownership();
  void absorb(const proto::PublishedManifest& published);
  void evict(const FileNames& names);
  void collect_garbage();

  Environment& environment_;
  Journal& journal_;
  SegmentList& segments_;
  Flusher& flusher_;

  /// Held by each call. Taken after the merger's, and before the segment list's.
  std::mutex mutex_;
  Uploader uploader_;
  CheckRunning check_;
};

}  // namespace hermod::table
