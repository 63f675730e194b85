#pragma once

#include <map>
#include <mutex>
#include <shared_mutex>

#include "cluster/table/cluster_table.h"
#include "table/database.h"

namespace hermod::cluster {

/// The catalog in ZooKeeper. Each look-up sees every change that was made before it, on any node.
class ClusterStore final : public table::Store {
 public:
  /// `local` holds this node's shards. All must outlive the store.
  ClusterStore(const TableServices& services, table::Database& local)
      : services_(services), local_(local) {}

  /// Makes `_rejects`, if this is the first node.
  void found();
  /// Runs a scheduled refresh. False if the server is still starting, or stopping.
  bool try_refresh(const TableEntry& table, const CheckRunning& check);

  table::TablePtr create_table(table::TableDefinition definition,
                               table::IfExists if_exists) override;
  table::TablePtr find_table(std::string_view name) override;
  bool drop_table(std::string_view name) override;
  std::vector<std::string> table_names() override;
  void offload(std::string_view table_name) override;
  void attach(std::string_view table_name, std::string_view build_name,
              const CheckRunning& check) override;

  table::StoredObject create_object(table::ObjectKind kind, std::string_view name,
                                    std::string_view text) override;
  void replace_object(table::ObjectKind kind, std::string_view name,
                      std::string_view text) override;
  bool drop_object(table::ObjectKind kind, std::string_view name) override;
  std::optional<table::StoredObject> find_object(table::ObjectKind kind,
                                                 std::string_view name) override;
  std::vector<table::StoredObject> objects(table::ObjectKind kind) override;

  Reservation reserve_for_ingest(std::size_t bytes) override {
    return local_.reserve_for_ingest(bytes);
  }
  void backup(std::string_view name) override;
  void set_query_runner(table::QueryRunner runner) override;

  std::vector<table::JobStatus> jobs() const override;
  storage::ScratchDirectory& scratch() override { return local_.scratch(); }
  storage::BlockCache& cache() override { return local_.cache(); }
  MemoryPlan& memory() override { return local_.memory(); }
  ThreadPool& threads() override { return local_.threads(); }
  const table::Clock& clock() const override { return local_.clock(); }

 private:
  table::TablePtr table_in(const View& view, std::string_view name);

  const TableServices services_;
  table::Database& local_;
  std::mutex tables_mutex_;
  /// By id.
  std::map<std::uint64_t, std::weak_ptr<ClusterTable>> tables_;
  /// Shared by the refreshes that use the runner.
  std::shared_mutex runner_mutex_;
  table::QueryRunner runner_;
};

}  // namespace hermod::cluster
