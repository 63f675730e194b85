#pragma once

#include "cluster/table/services.h"
#include "table/table.h"

namespace hermod::cluster {

/// A table whose shards are on any nodes. A write or a statement is atomic on each shard, and a
/// snapshot is of each at its own instant. Whatever needs a shard that cannot answer throws
/// kUnavailable, naming it, once a failover has had its time.
class ClusterTable final : public table::Table {
 public:
  ClusterTable(const TableServices& services, TableEntry entry)
      : services_(services), found_as_(std::move(entry)) {}

  /// As this node knows it now. Throws kUnknownTable once the table is dropped.
  TableEntry entry() const;
  void offload();

  const std::string& name() const override { return found_as_.definition->name; }
  table::SnapshotPtr snapshot() override;
  SchemaPtr schema() const override { return definition()->schema; }
  table::DefinitionPtr definition() const override { return entry().definition; }
  table::WriteResult write(table::Write write) override;
  std::vector<table::SourcePosition> positions(std::uint64_t source) override;
  void commit() override;
  void flush() override;
  void optimize() override;
  void add_column(ColumnDef column) override;
  void change_options(const OptionsChooser& choose) override;
  void update(const WriteMaker& make) override;
  std::uint64_t delete_rows(const RowChooser& choose) override;
  void rebuild(const CheckRunning& check) override;
  void refresh(const table::QueryRunner& run, const CheckRunning& check) override;
  void roll_back() override;
  void create_index(const index::CoveringIndex& index, const CheckRunning& check) override;
  void drop_index(std::string_view name) override;
  void listen(std::weak_ptr<const CommitListener> listener) override;

 private:
  void alter(const std::function<void(table::TableDefinition&)>& change);
  void follow_catalog(const CheckRunning& check);
  void commit_rejects();
  void require_query(std::string_view verb) const;

  const TableServices services_;
  const TableEntry found_as_;
};

}  // namespace hermod::cluster
