#pragma once

#include <string>

#include "ingest/write_options.h"
#include "table/store.h"

namespace hermod::ingest {

/// A source as the catalog keeps it.
struct StoredSource {
  /// Throws kDamagedData.
  static StoredSource decode(const table::StoredObject& object);
  std::string encode() const;

  std::string table;
  /// As CREATE SOURCE gave them.
  Settings settings;
  bool is_paused = false;
};

}  // namespace hermod::ingest
