#pragma once

#include <memory>

#include "storage/file_system.h"

namespace rocksdb {
class FileSystem;
}  // namespace rocksdb

namespace hermod::table {

/// Sends all of RocksDB's file access through `files`. The message of a failed status holds the
/// name of its ErrorCode. A full disk is a plain I/O error, so that RocksDB starts no recovery of
/// its own. Locks nothing: the data directory is locked already.
std::shared_ptr<rocksdb::FileSystem> rocks_file_system(storage::FileSystem& files);

}  // namespace hermod::table
