#include "storage/remote/object_store.h"

#include <random>

namespace hermod::storage {

void check_access(ObjectStore& store) {
  const std::string key = temporary_key("probe");
  const bool keeps_the_first = store.create(key, "first") && !store.create(key, "second");
  store.remove(key);
  if (!keeps_the_first) {
    throw StorageError(StorageError::Cause::kRefused,
                       fmt::format("the storage {} overwrites an object when told not to, so two "
                                   "servers could undo each other's work. It must honour "
                                   "If-None-Match",
                                   store.url()));
  }
}

void fail_missing(const std::string& url) {
  fail(ErrorCode::kDamagedData,
       "{} is missing. Either another server has adopted its table, or --storage has changed", url);
}

void fail_cut_short(const std::string& url, std::uint64_t wanted_size) {
  fail(ErrorCode::kDamagedData, "{} is damaged: it ends before offset {}", url, wanted_size);
}

std::string temporary_key(const std::string& key) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.part", key, random(), random());
}

}  // namespace hermod::storage
