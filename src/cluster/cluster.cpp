#include "cluster/cluster.h"

#include "base/log.h"
#include "cluster/cluster_readers.h"
#include "cluster/query_network.h"
#include "cluster/shard/methods.h"
#include "cluster/shard/service.h"
#include "cluster/shard/shard_directory.h"
#include "cluster/table/chores.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

/// For statements on other nodes that are reading from a node that leaves.
constexpr auto kTimeToFinishReading = 3s;

table::DatabaseOptions options_in(const ShardDirectory& directory,
                                  const table::DatabaseOptions& options) {
  table::RemoteOptions remote = options.remote;
  remote.holds_shards = true;
  return {.directory = directory.path(),
          .memory = options.memory,
          .threads = options.threads,
          .files = directory.files(),
          .remote = remote};
}

Member member_for(const Settings& settings, const table::DatabaseOptions& options) {
  return {.name = settings.node,
          .url = settings.url,
          .started = current_time(),
          .cores = static_cast<std::uint32_t>(options.threads.cores()),
          .memory_limit_bytes = options.memory.total.limit()};
}

}  // namespace

struct Cluster::Parts {
  Parts(const Settings& settings, const table::DatabaseOptions& options)
      : directory(options.directory),
        database(options_in(directory, options)),
        log(settings),
        registry(settings, member_for(settings, options)),
        peers(settings, registry),
        shard_services{registry, log, database, *options.remote.store},
        network(table_services, leases, service.pins(), database, settings.fan_in) {
    peers.serve(methods::kFollowSources,
                [this](const proto::Nothing& nothing, const CheckRunning&) {
                  readers->follow_catalog();
                  return nothing;
                });
  }

  /// From the top down: whatever has a thread stops before what it uses.
  ~Parts() {
    chores.stop();
    source_follower.stop();
    readers->stop();
    tidier.stop();
    host.stop();
    registry.leave();
  }

  ShardDirectory directory;
  table::Database database;
  Log log;
  Registry registry;
  Peers peers;
  const Router router{registry};

  const ShardServices shard_services;
  Host host{shard_services};
  ShardService service{shard_services, host, peers};
  Ticker tidier{"release what dead nodes held", 1s, [this] { service.tidy(); }};

  Leases leases{registry, peers, service.pins()};
  PeerSegments segments{registry, peers, leases, service.pins(), database.cache()};
  Fillings fillings;
  const TableServices table_services{registry, log, peers, router, segments, fillings};
  ClusterStore store{table_services, database};
  QueryNetwork network;
  Chores chores{table_services, store, database};

  const std::unique_ptr<ingest::Readers> readers = make_own_readers(store, registry);
  Ticker source_follower{"follow the sources", 5s, [this] { readers->follow_catalog(); }};
  Census census{registry, peers, host, *readers, database.memory().total};
};

Cluster::Cluster(const Settings& settings, const table::DatabaseOptions& options)
    : parts_(std::make_unique<Parts>(settings, options)) {
  Parts& parts = *parts_;
  parts.registry.join([&parts] {
    parts.host.wake();
    parts.source_follower.wake();
  });
  parts.store.found();
  parts.host.start();
  parts.tidier.start();
  parts.source_follower.start();
  parts.chores.start();
  log::info("joined the cluster {} as {}", parts.registry.view()->state.cluster_id, settings.node);
}

Cluster::~Cluster() = default;

table::Store& Cluster::store() {
  return parts_->store;
}

query::Topology& Cluster::topology() {
  return parts_->census;
}

query::Network& Cluster::network() {
  return parts_->network;
}

query::RunningStatements& Cluster::running() {
  return parts_->network.running();
}

std::unique_ptr<ingest::Readers> Cluster::readers() {
  return make_cluster_readers(parts_->registry, parts_->peers, parts_->census, *parts_->readers);
}

const ingest::Readers& Cluster::own_readers() const {
  return *parts_->readers;
}

void Cluster::check_ready() const {
  parts_->registry.check_lease(parts_->registry.self());
}

void Cluster::authenticate(std::string_view secret) const {
  parts_->peers.authenticate(secret);
}

std::string Cluster::answer(std::string_view method, std::string_view request,
                            const std::function<void(std::string_view)>& write,
                            const table::CheckRunning& check) const {
  return parts_->peers.answer(method, request, write, check);
}

void Cluster::leave() {
  parts_->chores.stop();
  parts_->readers->stop();
  parts_->host.leave();
  const auto deadline = std::chrono::steady_clock::now() + kTimeToFinishReading;
  while (!parts_->service.pins().empty() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace hermod::cluster
