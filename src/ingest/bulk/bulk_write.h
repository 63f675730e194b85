#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string_view>

#include "base/error.h"
#include "ingest/bulk/bulk_request.h"

namespace hermod::table {
class Store;
}

namespace hermod::ingest {

struct BulkOptions {
  bool wait_until_visible = false;
  /// Throws for a table that may not be written.
  std::function<void(std::string_view table)> check_table;
};

/// The actions that failed. All others are synced.
class BulkOutcome {
 public:
  void add_failure(std::size_t action, const Error& error) { failures_.emplace(action, error); }

  bool has_failures() const { return !failures_.empty(); }
  /// Null if it succeeded. kInvalidValue is a document that went to `_rejects`, and kAlreadyExists
  /// one too, for a `create` whose key is taken.
  const Error* failure_of(std::size_t action) const {
    const auto found = failures_.find(action);
    return found == failures_.end() ? nullptr : &found->second;
  }

 private:
  std::map<std::size_t, Error> failures_;
};

/// Writes each table's actions as one batch, creating the table and columns if need be. A table
/// that cannot be written fails its own actions; if none can be, that is thrown.
BulkOutcome write_bulk(table::Store& database, const BulkRequest& request,
                       const BulkOptions& options);

}  // namespace hermod::ingest
