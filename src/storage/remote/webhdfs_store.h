#pragma once

#include <memory>
#include <string>

#include "storage/remote/object_store.h"
#include "storage/remote/webhdfs_client.h"

namespace hermod::storage {

/// Makes no request.
std::unique_ptr<ObjectStore> open_webhdfs(const std::string& url, const WebHdfsSettings& settings);

}  // namespace hermod::storage
