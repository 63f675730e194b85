#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "table/catalog/catalog.h"

namespace hermod::table {

/// The catalog's views and sources, kept in memory. Any thread may read while one changes them.
class StoredObjects {
 public:
  explicit StoredObjects(Catalog& catalog) : catalog_(catalog) { load(); }

  /// Reads them again, after an adoption.
  void load();

  std::optional<StoredObject> find(ObjectKind kind, std::string_view name) const;
  std::vector<StoredObject> list(ObjectKind kind) const;

  /// Gives it an id if it has none.
  StoredObject save(ObjectKind kind, StoredObject object);
  void remove(ObjectKind kind, std::string_view name);

 private:
  Catalog& catalog_;
  mutable std::mutex mutex_;
  std::map<ObjectKind, std::map<std::string, StoredObject, std::less<>>> objects_;
};

}  // namespace hermod::table
