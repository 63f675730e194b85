#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "cluster/registry/view.h"

namespace hermod::cluster {

/// The generations that refreshes on this node are filling. The catalog may name more, if
/// ZooKeeper was away when a refresh ended. Any thread may call.
class Fillings {
 public:
  using Claim = std::shared_ptr<const Generation>;

  /// It counts until the claim is destroyed.
  [[nodiscard]] Claim claim(Generation generation) {
    auto claimed = std::make_shared<const Generation>(generation);
    const std::lock_guard lock(mutex_);
    std::erase_if(claims_, [](const auto& other) { return other.expired(); });
    claims_.push_back(claimed);
    return claimed;
  }

  bool contains(Generation generation) const {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(claims_, [generation](const auto& weak) {
      const Claim held = weak.lock();
      return held != nullptr && *held == generation;
    });
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const Generation>> claims_;
};

}  // namespace hermod::cluster
