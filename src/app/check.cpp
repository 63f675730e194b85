#include "app/check.h"

#include <fmt/core.h>

#include <vector>

#include "app/wording.h"
#include "table/database.h"

namespace hermod::app {

int check(const std::string& directory) {
  const std::vector<std::string> faults = table::check_directory(directory);
  for (const std::string& fault : faults) {
    fmt::print("{}\n", fault);
  }
  if (faults.empty()) {
    fmt::print("{}: every checksum is right\n", directory);
    return 0;
  }
  fmt::print("{}: {}\n", directory, count_of(faults.size(), "fault"));
  return 1;
}

}  // namespace hermod::app
