#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/error.h"
#include "cluster/log/log_reader.h"
#include "cluster/registry/registry.h"
#include "proto/calls.pb.h"
#include "table/database.h"
#include "table/fair_mutex.h"

namespace hermod::cluster {

/// What the shards of one node share.
struct ShardServices {
  Registry& registry;
  Log& log;
  table::Database& database;
  storage::ObjectStore& storage;
};

/// One shard as an ordinary table on this node: its newest manifest in storage, and then the
/// records of its log in order. Whoever does that gets the same rows, so nothing on this node's
/// disk matters. Any thread may call.
class Replica {
 public:
  /// Gets the shard as it stands still, and says what to change.
  using Decide = std::function<proto::EndEditRequest(const table::SnapshotPtr&)>;

  /// Claims the shard's folder, after which no owner of an earlier epoch can publish. Throws
  /// kForbidden if one of a later epoch has.
  Replica(const ShardServices& services, ShardId id, std::uint32_t epoch);
  /// Drops the local table, and leaves the storage as it is.
  ~Replica();

  /// Random. Within one tenure, a segment's id always stands for the same bytes.
  std::uint64_t tenure() const { return tenure_; }
  table::Table& table() const { return *table_; }
  /// Without an edit that is not published yet.
  table::SnapshotPtr snapshot() const;
  /// Whether it must be given up, and the shard opened again.
  bool is_spoilt() const { return is_spoilt_; }

  LogPosition position() const;
  /// The entry must be the one at position(). Returns its outcome if its writer awaits that. If it
  /// throws, the position has not moved.
  std::optional<proto::RecordOutcome> apply(LogEntry entry);
  /// Takes on the catalog's columns, options and indexes.
  void follow_catalog(const table::CheckRunning& check);

  /// Puts all that has been applied in storage.
  void publish();
  /// An UPDATE or a DELETE. It is in no log, and so counts only once it is published; no record is
  /// applied until then. Returns the number of rows deleted.
  std::uint64_t edit(proto::BeginEditRequest::Kind kind, const Decide& decide);

  /// Copies the shard's share of an offline build, in place of any other. False if it is attached.
  bool stage(const proto::Build& build, const table::CheckRunning& check);
  void unstage(const proto::Build& build);
  /// Stages it if need be, and then switches to it as an edit does.
  void attach(const proto::Build& build, const table::CheckRunning& check);

 private:
  bool stage_unless_attached(const proto::Build& build, const table::CheckRunning& check);
  table::DefinitionPtr definition_in(const View& view) const;
  table::WriteResult write(table::Write write, const View& view);
  table::Write with_schema_of(const View& view, table::Write write) const;
  table::SourceAdvance advance_to(const table::SourcePosition& position) const;
  bool has_taken(const proto::LogRecord::Relay& relay) const;
  proto::RecordOutcome take(proto::LogRecord& record, const LogPosition& after, const View& view);
  std::uint64_t change(proto::BeginEditRequest::Kind kind, const Decide& decide);
  void hold_back(table::SnapshotPtr before);
  void check_not_spoilt() const;

  const ShardServices services_;
  const ShardId id_;
  const std::uint64_t tenure_;
  table::TablePtr table_;
  std::atomic<bool> is_spoilt_ = false;

  /// Held to write to the table.
  table::FairMutex turn_;
  std::mutex following_mutex_;
  mutable std::mutex held_back_mutex_;
  /// What queries see while an edit is on its way to storage.
  table::SnapshotPtr held_back_;
  /// Taken before the others.
  std::mutex attaching_mutex_;
  std::shared_ptr<const table::StagedBuild> staged_;
  std::uint64_t staged_fingerprint_ = 0;
};

using ReplicaPtr = std::shared_ptr<Replica>;

}  // namespace hermod::cluster
