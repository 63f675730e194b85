#pragma once

#include <atomic>
#include <map>

#include "cluster/table/cluster_store.h"
#include "cluster/ticker.h"

namespace hermod::cluster {

/// The periodic jobs that span shards. The owner of a table's first shard rebuilds
/// and refreshes it, and the owner of `_rejects` removes the files of discarded generations.
class Chores {
 public:
  /// All must outlive it.
  Chores(const TableServices& services, ClusterStore& store, table::Database& local);

  void start();
  /// Cancels the job in progress, and waits for it.
  void stop();

 private:
  void run_due_jobs();
  bool leads(const View& view, const TableEntry& table) const;
  void run_due_job(const TableEntry& table);
  void remove_discarded(const View& view);

  const TableServices services_;
  ClusterStore& store_;
  table::Database& local_;
  std::atomic<bool> is_stopping_ = false;
  /// By table id: after a failure, when to try again.
  std::map<std::uint64_t, Timestamp> not_before_;
  Ticker jobs_;
  Ticker removal_;
};

}  // namespace hermod::cluster
