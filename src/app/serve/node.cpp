#include "app/serve/node.h"

namespace hermod::app {

Node::Node(const std::string& directory, std::size_t memory_bytes, std::size_t threads)
    : memory_(memory_bytes),
      body_memory_(memory_.ingest.limit() / 2, &memory_.ingest),
      threads_(threads),
      database_({.directory = directory, .memory = memory_, .threads = threads_}),
      sources_(database_),
      engine_(database_, sources_, threads_, memory_.queries),
      backend_{.database = database_,
               .engine = engine_,
               .row_memory = body_memory_,
               .statement_memory = memory_.queries},
      sampler_([this](metrics::Levels& levels) { report_levels(levels); }) {}

void Node::close() {
  sources_.stop();
  database_.close();
}

void Node::report_levels(metrics::Levels& levels) {
  levels.add_memory_bytes("cache", memory_.cache.used());
  levels.add_memory_bytes("ingest", memory_.ingest.used());
  levels.add_memory_bytes("queries", memory_.queries.used());
  levels.add_memory_bytes("jobs", memory_.jobs.used());
  const storage::BlockCache::Counts blocks = database_.cache().counts();
  levels.add_cache_requests("block", blocks.hits, blocks.misses);
}

}  // namespace hermod::app
