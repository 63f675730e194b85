#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "cluster/settings.h"
#include "ingest/readers.h"
#include "query/topology.h"
#include "table/database.h"

namespace hermod::query {
class Network;
class RunningStatements;
}  // namespace hermod::query

namespace hermod::cluster {

/// This process as a node of a cluster: all that the rest of the server sees of this folder.
///
///   registry/  who is alive, the catalog, and who owns which shard: in ZooKeeper
///   log/       each shard's writes, in order: in Kafka
///   peers/     calls between nodes, and to whoever owns a shard
///   shard/     the owner's side: a shard is a local table that applies its log and publishes
///   table/     the asker's side: the Store and the Tables that statements and writes act on
///   query_network.h  both sides of a query's fan-out, which is planned in query/fanout/
///
/// Any thread may call.
class Cluster {
 public:
  /// Joins. `options` are those of a server on its own, and must name a storage. Throws
  /// kUnavailable if ZooKeeper stays out of reach, or another node has this one's name.
  Cluster(const Settings& settings, const table::DatabaseOptions& options);
  /// No call may be running, and no snapshot be held.
  ~Cluster();

  table::Store& store();
  query::Topology& topology();
  query::Network& network();
  /// Lists what this node runs for the queries of others.
  query::RunningStatements& running();
  /// The readers of all nodes. They must not outlive the cluster.
  std::unique_ptr<ingest::Readers> readers();
  const ingest::Readers& own_readers() const;

  /// Throws kNotReady while this node is out of touch with ZooKeeper.
  void check_ready() const;
  /// Throws kUnauthenticated unless this is the cluster's secret.
  void authenticate(std::string_view secret) const;
  /// Answers another node's call. Returns the end of the reply; if that is long, `write` has had
  /// what comes before. `check` throws once the caller has gone.
  std::string answer(std::string_view method, std::string_view request,
                     const std::function<void(std::string_view)>& write,
                     const table::CheckRunning& check) const;

  /// Hands this node's shards and sources to the others. It goes on answering calls and statements.
  void leave();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hermod::cluster
