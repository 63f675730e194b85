#pragma once

#include <memory>

#include "app/serve/config.h"
#include "storage/remote/object_store.h"
#include "table/database.h"

namespace hermod::app {

/// The store that `--storage` names, or null. Throws if its URL or a credential is wrong. If it is
/// only out of reach, a data directory that has its tables can serve without it.
std::unique_ptr<storage::ObjectStore> connect_storage(const Config& config);

table::RemoteOptions remote_options(const Config& config, storage::ObjectStore* store);

}  // namespace hermod::app
