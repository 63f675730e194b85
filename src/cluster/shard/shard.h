#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/error.h"
#include "cluster/log/log_reader.h"
#include "cluster/shard/replica.h"

namespace hermod::cluster {

class Publisher;

/// A shard that this node owns, and the thread that opens it and applies its log. What cannot be
/// done now throws kNotReady, saying why. Any thread may call.
class Shard {
 public:
  /// What is asked of the thread. Each overrides those before it.
  enum class Wish {
    kServe,
    /// End once all is published, so that the next owner has little to replay.
    kHandOver,
    /// The same, but end even if the storage is away.
    kLeave,
    kEnd,
  };

  /// `owner` is this node as the member that was given the shard. `on_end` is called from the
  /// thread.
  Shard(const ShardServices& services, ShardId id, MemberId owner, std::uint32_t epoch,
        std::function<void()> on_end);
  ~Shard();

  MemberId owner() const { return owner_; }
  std::uint32_t epoch() const { return epoch_; }

  /// A replica that had reached the end of its log when it was opened, and follows it, on a node
  /// whose lease holds. So it is not stale.
  ReplicaPtr replica() const;
  /// The same, once it has applied all that was in the log at the call.
  ReplicaPtr catch_up(const table::CheckRunning& check);
  /// Of an awaited record that is in the log. Throws kUnavailable if only an earlier owner knew it.
  proto::RecordOutcome outcome_of(RecordId record, const table::CheckRunning& check);
  proto::NodeStatus::Shard status() const;

  void wish(Wish wish);
  /// It will not serve again, so another node may have it.
  bool has_ended() const { return has_ended_; }
  /// Destroying it would not wait.
  bool has_finished() const { return has_finished_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  /// One look at where the log ends, and the calls of catch_up() that it is for.
  struct Probe {
    std::uint64_t ticket = 0;
    bool is_reached = false;
  };

  void run();
  void follow(const ReplicaPtr& replica);
  bool is_done(Publisher& publisher, const Replica& replica);
  void probe_if_due(Publisher& publisher);
  void apply_next(Replica& replica, Publisher& publisher);
  void note_reached(const ReplicaPtr& replica);
  void note_trouble(const Error& error);
  void keep_outcome(RecordId record, const proto::RecordOutcome& outcome);
  void stop_serving();
  void check_serving(const Lock& lock) const;

  const ShardServices services_;
  const ShardId id_;
  const MemberId owner_;
  const std::uint32_t epoch_;
  const std::function<void()> on_end_;
  std::atomic<Wish> wish_ = Wish::kServe;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> has_finished_ = false;

  // The thread's own.
  LogReader reader_;
  std::optional<Probe> probe_;
  Clock::time_point next_probe_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  /// Null unless it serves.
  ReplicaPtr serving_;
  /// Why the log is not being followed, and since when.
  std::string trouble_;
  Clock::time_point trouble_since_;
  std::string publish_failure_;
  std::uint64_t tickets_given_ = 0;
  std::uint64_t tickets_reached_ = 0;
  std::map<RecordId, proto::RecordOutcome> outcomes_;
  /// Oldest first.
  std::deque<RecordId> outcome_order_;
  std::size_t outcome_bytes_ = 0;

  std::thread thread_;
};

using ShardPtr = std::shared_ptr<Shard>;

}  // namespace hermod::cluster
