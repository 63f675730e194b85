#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace hermod::storage {

/// Keeps the most recently used handles open. One that is evicted while in use closes when its
/// last user lets go. Any thread may call.
template <typename Handle>
class HandleCache {
 public:
  using HandlePtr = std::shared_ptr<const Handle>;

  explicit HandleCache(std::size_t capacity) : capacity_(capacity) {}

  /// The owner's handle, made by `open`, outside the lock, if it is not cached.
  template <typename Opener>
  HandlePtr get(const void* owner, const Opener& open) {
    if (HandlePtr cached = find(owner)) {
      return cached;
    }
    HandlePtr opened = open();
    HandlePtr evicted;
    const std::lock_guard lock(mutex_);
    if (!places_.contains(owner)) {
      newest_first_.emplace_front(owner, opened);
      places_[owner] = newest_first_.begin();
    }
    if (places_.size() > capacity_) {
      evicted = take(newest_first_.back().first);
    }
    return opened;
  }

  /// Must be called before the owner's address can be used again.
  void erase(const void* owner) {
    HandlePtr erased;
    const std::lock_guard lock(mutex_);
    erased = take(owner);
  }

 private:
  using Entries = std::list<std::pair<const void*, HandlePtr>>;

  HandlePtr find(const void* owner) {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(owner);
    if (found == places_.end()) {
      return nullptr;
    }
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return found->second->second;
  }

  HandlePtr take(const void* owner) {
    const auto place = places_.extract(owner);
    if (place.empty()) {
      return nullptr;
    }
    HandlePtr handle = std::move(place.mapped()->second);
    newest_first_.erase(place.mapped());
    return handle;
  }

  const std::size_t capacity_;
  std::mutex mutex_;
  Entries newest_first_;
  absl::flat_hash_map<const void*, typename Entries::iterator> places_;
};

}  // namespace hermod::storage
