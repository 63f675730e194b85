#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace hermod::table {
class Store;
}

namespace hermod::query {

/// A row of `_nodes`.
struct NodeStatus {
  std::string name;
  std::string url;
  /// "up", "leaving", or "silent" for one that does not answer.
  std::string state = "up";
  Timestamp started = 0;
  std::uint64_t cores = 0;
  std::optional<std::int64_t> memory_bytes;
  std::uint64_t memory_limit_bytes = 0;
};

/// A row of `_shards`.
struct ShardStatus {
  std::string table;
  std::uint32_t shard = 0;
  /// Empty while it has no owner.
  std::string node;
  /// "serving", "opening", "moving", "failing", or "unknown" if its owner does not answer.
  std::string state = "serving";
  std::string error;
  std::optional<std::int64_t> row_count;
  std::optional<std::int64_t> bytes;
  std::optional<std::int64_t> segments;
};

/// The nodes of a cluster, and where its shards are. It answers even while some of them cannot.
class Topology {
 public:
  virtual ~Topology() = default;
  virtual std::vector<NodeStatus> nodes() = 0;
  virtual std::vector<ShardStatus> shards() = 0;
};

/// Of a server on its own: one node, "local", with every shard. The store must outlive it.
std::unique_ptr<Topology> make_local_topology(table::Store& store);

}  // namespace hermod::query
