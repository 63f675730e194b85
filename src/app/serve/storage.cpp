#include "app/serve/storage.h"

#include <algorithm>
#include <filesystem>

#include "base/log.h"
#include "storage/remote/open_store.h"

namespace hermod::app {
namespace {

/// The cache's index then takes about 4% of the memory.
constexpr std::uint64_t kDiskCachePerMemory = 16;

std::uint64_t default_disk_cache_bytes(const Config& config) {
  storage::make_directories(storage::local_file_system(), *config.data);
  return std::min<std::uint64_t>(std::filesystem::space(*config.data).capacity / 10,
                                 *config.memory_bytes * kDiskCachePerMemory);
}

}  // namespace

std::unique_ptr<storage::ObjectStore> connect_storage(const Config& config) {
  if (config.storage.empty()) {
    return nullptr;
  }
  std::unique_ptr<storage::ObjectStore> store = storage::open_store(config.storage);
  try {
    storage::check_access(*store);
  } catch (const storage::StorageError& error) {
    if (error.cause() == storage::StorageError::Cause::kRefused) {
      throw;
    }
    log::warn("starting without the storage: {}", error.what());
  }
  return store;
}

table::RemoteOptions remote_options(const Config& config, storage::ObjectStore* store) {
  if (store == nullptr) {
    return {};
  }
  return {.store = store,
          .disk_cache_bytes = config.disk_cache_bytes ? *config.disk_cache_bytes
                                                      : default_disk_cache_bytes(config)};
}

}  // namespace hermod::app
