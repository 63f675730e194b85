#pragma once

#include <string>
#include <string_view>

#include "table/store.h"

namespace hermod::ingest {

/// Throws kBadRequest for a name that no write may use.
void check_writable(std::string_view table);

/// The table that a write goes to. It is made only once there is something to write, so that a
/// request refused as a whole leaves nothing behind.
class Target {
 public:
  Target(table::Store& database, std::string name);

  /// Null while there is no such table.
  const table::TablePtr& existing() const { return table_; }
  /// What to decode against.
  SchemaPtr schema() const { return table_ != nullptr ? table_->schema() : definition_.schema; }
  /// Makes it if need be.
  table::Table& table();

 private:
  table::Store& database_;
  table::TableDefinition definition_;
  table::TablePtr table_;
};

}  // namespace hermod::ingest
