#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "table/clock.h"

namespace hermod::table {

/// Each kind has its own threads, so a long merge delays no flush, and a flush no commit.
enum class JobKind : std::uint8_t {
  kCommit,
  kFlush,
  kRamMerge,
  kDiskMerge,
  kRebuild,
  kRefresh,
  kOffload,
  kRetention,
};

/// Runs jobs when they are due. An owner has at most one job of a kind waiting and one running,
/// and costs nothing while it has none. A job that throws runs again later. Any thread may call.
class Scheduler {
 public:
  using Job = std::function<void()>;

  explicit Scheduler(const Clock& clock) : clock_(clock) {}
  ~Scheduler() { stop(); }

  /// Until then, jobs run only in run_due_job().
  void start();
  /// Waits for the running jobs.
  void stop();

  /// If the owner has such a job waiting, this takes its place, and is due at the earlier time.
  void schedule(JobKind kind, std::uint64_t owner, Clock::Instant due, Job job);
  void cancel(JobKind kind, std::uint64_t owner);
  /// Makes all waiting jobs of a kind due.
  void hasten(JobKind kind);
  bool run_due_job();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Waiting {
    Clock::Instant due;
    Job job;
  };

  struct Lane {
    std::map<std::uint64_t, Waiting> waiting;
    std::set<std::pair<Clock::Instant, std::uint64_t>> by_due;
    std::set<std::uint64_t> running;
    std::condition_variable changed;

    void add(std::uint64_t owner, Clock::Instant due, Job job);
    Job remove(std::uint64_t owner);
    /// The first whose owner has none running.
    std::optional<std::pair<Clock::Instant, std::uint64_t>> next() const;
  };

  Lane& lane_of(JobKind kind) { return lanes_[static_cast<std::size_t>(kind)]; }
  void work(JobKind kind);
  void run(JobKind kind, std::uint64_t owner, Lock& lock);

  const Clock& clock_;
  std::mutex mutex_;
  std::array<Lane, 8> lanes_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hermod::table
