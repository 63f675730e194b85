#pragma once

#include <string>

#include "storage/file_system.h"

namespace rocksdb {
struct Options;
}  // namespace rocksdb

// Finds the damage that RocksDB passes over, or reports without the name of the file.

namespace hermod::table {

/// Throws kDamagedData unless CURRENT names a manifest that ends with a whole record. RocksDB takes
/// any other end for a torn write, and removes the files that the lost record added.
void check_rocks_manifest(storage::FileSystem& files, const std::string& directory);

/// The paths of the sorted tables that fail their checksums, with commas between.
std::string damaged_rocks_tables(storage::FileSystem& files, const std::string& directory,
                                 const rocksdb::Options& options);

}  // namespace hermod::table
