#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <list>
#include <optional>
#include <utility>

namespace hermod::storage {

/// The order in which a cache evicts. Entries enter on probation, and a second request protects
/// them, so one large scan does not evict the hot ones. One thread at a time.
template <typename Key, typename Value>
class SegmentedLru {
 public:
  std::size_t size() const { return places_.size(); }
  bool contains(const Key& key) const { return places_.contains(key); }

  /// Counts as a request. Null if there is none.
  const Value* find(const Key& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) {
      return nullptr;
    }
    const auto entry = found->second;
    protected_.splice(protected_.begin(), list_of(*entry), entry);
    entry->is_protected = true;
    return &entry->value;
  }

  /// False if the key has a value already.
  bool insert(const Key& key, Value value) {
    if (contains(key)) {
      return false;
    }
    probation_.push_front({.key = key, .value = std::move(value)});
    places_.emplace(key, probation_.begin());
    return true;
  }

  std::optional<Value> erase(const Key& key) {
    const auto found = places_.find(key);
    return found == places_.end() ? std::nullopt : remove(found->second);
  }

  /// None if it is empty.
  std::optional<Value> evict() {
    if (places_.empty()) {
      return std::nullopt;
    }
    // Probation keeps a fifth of the entries, so that a new one has time to be asked for again.
    const bool from_probation = probation_.size() * 4 > protected_.size();
    return remove(std::prev(from_probation ? probation_.end() : protected_.end()));
  }

 private:
  struct Entry {
    Key key;
    Value value;
    bool is_protected = false;
  };
  using List = std::list<Entry>;

  List& list_of(const Entry& entry) { return entry.is_protected ? protected_ : probation_; }

  std::optional<Value> remove(typename List::iterator entry) {
    std::optional<Value> value = std::move(entry->value);
    places_.erase(entry->key);
    list_of(*entry).erase(entry);
    return value;
  }

  List probation_;
  List protected_;
  absl::flat_hash_map<Key, typename List::iterator> places_;
};

}  // namespace hermod::storage
