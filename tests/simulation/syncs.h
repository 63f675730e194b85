#pragma once

#include <optional>
#include <ostream>
#include <string_view>
#include <vector>

#include "simulation/simulation.h"

namespace hermod::simulation {

/// One place in the code that syncs, as the disk can tell it from the others.
struct SyncSite {
  const char* name;
  Operation operation;
  /// A shell pattern, in which * does not match a slash.
  const char* path;
  std::optional<std::string_view> during;
  std::optional<Operation> after;

  bool matches(const Sync& sync) const;
  friend std::ostream& operator<<(std::ostream& out, const SyncSite& site) {
    return out << site.path;
  }
};

/// The tests show that this list is complete, and that no sync in it can be left out.
const std::vector<SyncSite>& sync_sites();

/// Those that matter too seldom for a short run. tests/table/rare_crash_test.cpp leaves them out.
const std::vector<SyncSite>& rare_sync_sites();

}  // namespace hermod::simulation
