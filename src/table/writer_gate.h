#pragma once

#include <mutex>
#include <shared_mutex>

namespace hermod::table {

/// Writers pass it together, and one job at a time shuts it. A stream of writers cannot keep the
/// job waiting, as it could on a plain shared mutex.
class WriterGate {
 public:
  struct Shut {
    std::unique_lock<std::mutex> entrance;
    std::unique_lock<std::shared_mutex> inside;
  };

  std::shared_lock<std::shared_mutex> enter() {
    const std::lock_guard entering(entrance_);
    return std::shared_lock(inside_);
  }
  /// Waits for those who have entered to leave.
  Shut shut() { return {std::unique_lock(entrance_), std::unique_lock(inside_)}; }

 private:
  std::mutex entrance_;
  std::shared_mutex inside_;
};

}  // namespace hermod::table
