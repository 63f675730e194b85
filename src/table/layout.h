#pragma once

#include <string>

#include "table/ids.h"

namespace hermod::table {

/// Where things lie in a data directory.
struct Layout {
  std::string root;

  std::string catalog() const { return root + "/catalog"; }
  std::string binlog() const { return root + "/binlog"; }
  std::string tables() const { return root + "/tables"; }
  std::string table(TableId id) const { return tables() + "/" + std::to_string(id); }
  /// An empty file here, named by a table's id, drops that table.
  std::string dropped() const { return root + "/dropped"; }
  std::string drop_marker(TableId id) const { return dropped() + "/" + std::to_string(id); }
  std::string scratch() const { return root + "/scratch"; }
  std::string cache() const { return root + "/cache"; }
  std::string backups() const { return root + "/backups"; }
};

}  // namespace hermod::table
