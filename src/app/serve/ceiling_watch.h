#pragma once

#include <cstddef>
#include <thread>

#include "base/memory_budget.h"

namespace hermod::app {

/// Keeps the process under its ceiling despite what no budget counts. When it comes near, freed
/// pages go back to the system at once, and what is still too much is charged to `budget`, which
/// shrinks the cache.
class CeilingWatch {
 public:
  CeilingWatch(std::size_t ceiling_bytes, MemoryBudget& budget);

 private:
  std::jthread thread_;
};

}  // namespace hermod::app
