#pragma once

#include <memory>
#include <string>

#include "storage/file_system.h"
#include "storage/remote/object_store.h"

namespace hermod::storage {

/// Objects as files under `root`, an absolute path, which is made if it is missing. If it goes
/// missing later, as when a volume is unmounted, the storage is out of reach.
std::unique_ptr<ObjectStore> open_directory(const std::string& root,
                                            FileSystem& files = local_file_system());

}  // namespace hermod::storage
