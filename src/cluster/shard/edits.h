#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "cluster/shard/replica.h"

namespace hermod::cluster {

/// The UPDATEs and DELETEs that hold shards of this node still, each on a thread that waits in
/// Replica::edit() for the statement's node to say what to change. One is abandoned if that node
/// dies, lets go of its pin, or says nothing for too long. Any thread may call.
class Edits {
 public:
  static constexpr std::chrono::minutes kLongestHold{5};

  struct Begun {
    std::uint64_t tenure = 0;
    table::SnapshotPtr snapshot;
  };

  explicit Edits(Registry& registry) : registry_(registry) {}
  /// Abandons those that still wait.
  ~Edits();

  /// Waits for its turn, and returns the shard as it then stays until end().
  Begun begin(const proto::BeginEditRequest& request, const ReplicaPtr& replica,
              const table::CheckRunning& check);
  /// Returns the number of rows deleted.
  std::uint64_t end(const proto::EndEditRequest& request);
  /// If it still waits. An edit has the id of its pin.
  void abandon(std::uint64_t id);
  /// Forgets those that have been abandoned.
  void reap();

 private:
  class Edit;
  /// The edit's id and the shard's number.
  using Key = std::pair<std::uint64_t, std::uint32_t>;

  Registry& registry_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<Edit>> edits_;
};

}  // namespace hermod::cluster
