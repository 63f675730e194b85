#include "app/serve/node.h"

#include <filesystem>

#include "app/serve/machine.h"
#include "app/serve/storage.h"

namespace hermod::app {

Node::Node(const Config& config)
    : config_(config),
      memory_(*config.memory_bytes),
      body_memory_(memory_.ingest.limit() / 2, &memory_.ingest),
      threads_(*config.threads),
      store_(connect_storage(config)),
      cluster_(config.cluster.zookeeper.empty()
                   ? nullptr
                   : std::make_unique<cluster::Cluster>(config.cluster, database_options())),
      database_(cluster_ ? nullptr : std::make_unique<table::Database>(database_options())),
      tables_(cluster_ ? cluster_->store() : *database_),
      sources_(cluster_ ? ingest::Sources(tables_, cluster_->readers()) : ingest::Sources(tables_)),
      engine_(tables_, sources_, threads_, memory_.queries,
              {.topology = cluster_ ? &cluster_->topology() : nullptr,
               .network = cluster_ ? &cluster_->network() : nullptr,
               .running = cluster_ ? &cluster_->running() : nullptr,
               .slow_statement = config.slow_query}),
      backend_{.database = tables_,
               .engine = engine_,
               .row_memory = body_memory_,
               .statement_memory = memory_.queries,
               .busy_statements = http::Turnstile(*config.threads),
               .elasticsearch_version = config.elasticsearch_version,
               .cluster = cluster_.get()},
      sampler_([this](metrics::Levels& levels) { report_levels(levels); }) {}

table::DatabaseOptions Node::database_options() {
  return {.directory = *config_.data,
          .memory = memory_,
          .threads = threads_,
          .max_open_tables = config_.open_tables,
          .remote = remote_options(config_, store_.get())};
}

void Node::hand_over() {
  if (cluster_ != nullptr) {
    cluster_->leave();
  }
}

void Node::close() {
  sources_.stop();
  if (database_ != nullptr) {
    database_->close();
  }
}

void Node::report_levels(metrics::Levels& levels) {
  levels.add_memory_bytes("cache", memory_.cache.used());
  levels.add_memory_bytes("ingest", memory_.ingest.used());
  levels.add_memory_bytes("queries", memory_.queries.used());
  levels.add_memory_bytes("jobs", memory_.jobs.used());
  const storage::BlockCache::Counts blocks = tables_.cache().counts();
  levels.add_cache_requests("block", blocks.hits, blocks.misses);
  if (store_ != nullptr) {
    const storage::Traffic& traffic = store_->traffic();
    levels.add_storage_traffic(traffic.requests, traffic.bytes_received, traffic.bytes_sent);
  }
  for (const ingest::SourceStatus& source :
       cluster_ ? cluster_->own_readers().status() : sources_.status()) {
    levels.add_source_state(source.state);
  }
  std::error_code failure;
  const std::filesystem::space_info disk = std::filesystem::space(*config_.data, failure);
  levels.add_resources({.resident_bytes = resident_bytes(),
                        .memory_limit_bytes = *config_.memory_bytes,
                        .cpu_seconds = cpu_seconds(),
                        .disk_free_bytes = failure ? 0 : disk.available,
                        .disk_size_bytes = failure ? 0 : disk.capacity});
}

}  // namespace hermod::app
