#include "table/remote/remote.h"

namespace hermod::table {
namespace {

constexpr std::size_t kParallelRequests = 8;

std::size_t threads_for(const DatabaseOptions& options) {
  return options.jobs == JobMode::kManual ? 0 : kParallelRequests;
}

std::unique_ptr<storage::DiskCache> open_disk_cache(const Layout& layout, std::uint64_t bytes) {
  return bytes == 0 ? nullptr : std::make_unique<storage::DiskCache>(layout.cache(), bytes);
}

std::uint64_t random_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Remote::Remote(const DatabaseOptions& options, const Layout& layout, storage::BlockCache& cache)
    : store_(*options.remote.store),
      disk_cache_(open_disk_cache(layout, options.remote.disk_cache_bytes)),
      reader_(store_, cache, disk_cache_.get(), threads_for(options)),
      threads_(threads_for(options) + 1),
      random_(options.remote.seed.value_or(random_seed())) {}

std::uint64_t Remote::new_token() {
  const std::lock_guard lock(random_mutex_);
  return random_();
}

storage::BlockCache::Counts Remote::disk_cache_counts() const {
  return disk_cache_ ? disk_cache_->counts() : storage::BlockCache::Counts();
}

}  // namespace hermod::table
