#include "query/topology.h"

#include "table/store.h"

namespace hermod::query {
namespace {

constexpr std::string_view kName = "local";

class LocalTopology final : public Topology {
 public:
  explicit LocalTopology(table::Store& store) : store_(store) {}

  std::vector<NodeStatus> nodes() override {
    const MemoryBudget& memory = store_.memory().total;
    return {{.name = std::string(kName),
             .started = started_,
             .cores = store_.threads().cores(),
             .memory_bytes = memory.used(),
             .memory_limit_bytes = memory.limit()}};
  }

  std::vector<ShardStatus> shards() override {
    std::vector<ShardStatus> rows;
    for (const std::string& name : store_.table_names()) {
      if (const table::TablePtr table = store_.find_table(name)) {
        add_shards(*table->snapshot(), rows);
      }
    }
    return rows;
  }

 private:
  static void add_shards(const table::Snapshot& snapshot, std::vector<ShardStatus>& rows) {
    const std::size_t first = rows.size();
    for (std::uint32_t shard = 0; shard < snapshot.definition->shards; ++shard) {
      rows.push_back({.table = snapshot.definition->name,
                      .shard = shard,
                      .node = std::string(kName),
                      .row_count = 0,
                      .bytes = 0,
                      .segments = 0});
    }
    for (const table::SegmentEntry& entry : snapshot.segments) {
      ShardStatus& row = rows[first + entry.shard];
      *row.row_count += entry.live_rows();
      *row.bytes += static_cast<std::int64_t>(entry.bytes);
      *row.segments += 1;
    }
  }

  table::Store& store_;
  const Timestamp started_ = current_time();
};

}  // namespace

std::unique_ptr<Topology> make_local_topology(table::Store& store) {
  return std::make_unique<LocalTopology>(store);
}

}  // namespace hermod::query
