#include "table/jobs/scheduler.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <exception>

#include "base/log.h"

namespace hermod::table {
namespace {

using std::chrono::seconds;

struct LanePolicy {
  JobKind kind;
  const char* name;
  int threads;
  /// Added to the threads' nice value.
  int niceness;
  seconds retry_after;
};

constexpr std::array<LanePolicy, 8> kPolicies = {{
    {JobKind::kCommit, "commit", 2, 0, seconds(1)},
    {JobKind::kFlush, "flush", 4, 0, seconds(2)},
    {JobKind::kRamMerge, "ram merge", 1, 5, seconds(10)},
    {JobKind::kDiskMerge, "disk merge", 1, 10, seconds(30)},
    {JobKind::kRebuild, "rebuild", 1, 10, seconds(30)},
    {JobKind::kRefresh, "refresh", 1, 10, seconds(30)},
    {JobKind::kOffload, "offload", 2, 10, seconds(10)},
    {JobKind::kRetention, "retention", 1, 10, seconds(30)},
}};

const LanePolicy& policy_of(JobKind kind) {
  return kPolicies[static_cast<std::size_t>(kind)];
}

}  // namespace

void Scheduler::Lane::add(std::uint64_t owner, Clock::Instant due, Job job) {
  if (const auto found = waiting.find(owner); found != waiting.end()) {
    if (found->second.due <= due) {
      found->second.job = std::move(job);
      return;
    }
    remove(owner);
  }
  waiting.emplace(owner, Waiting{due, std::move(job)});
  by_due.emplace(due, owner);
  changed.notify_all();
}

Scheduler::Job Scheduler::Lane::remove(std::uint64_t owner) {
  auto removed = waiting.extract(owner);
  if (removed.empty()) {
    return nullptr;
  }
  by_due.erase({removed.mapped().due, owner});
  return std::move(removed.mapped().job);
}

std::optional<std::pair<Clock::Instant, std::uint64_t>> Scheduler::Lane::next() const {
  for (const auto& entry : by_due) {
    if (!running.contains(entry.second)) {
      return entry;
    }
  }
  return std::nullopt;
}

void Scheduler::start() {
  for (const LanePolicy& policy : kPolicies) {
    for (int count = 0; count < policy.threads; ++count) {
      threads_.emplace_back([this, kind = policy.kind] { work(kind); });
    }
  }
}

void Scheduler::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  for (Lane& lane : lanes_) {
    lane.changed.notify_all();
  }
  for (std::thread& thread : std::exchange(threads_, {})) {
    thread.join();
  }
}

void Scheduler::schedule(JobKind kind, std::uint64_t owner, Clock::Instant due, Job job) {
  const Lock lock(mutex_);
  lane_of(kind).add(owner, due, std::move(job));
}

void Scheduler::cancel(JobKind kind, std::uint64_t owner) {
  const Lock lock(mutex_);
  lane_of(kind).remove(owner);
}

void Scheduler::hasten(JobKind kind) {
  const Lock lock(mutex_);
  Lane& lane = lane_of(kind);
  const Clock::Instant now = clock_.now();
  while (!lane.by_due.empty() && lane.by_due.rbegin()->first > now) {
    const std::uint64_t owner = lane.by_due.rbegin()->second;
    lane.add(owner, now, lane.remove(owner));
  }
}

bool Scheduler::run_due_job() {
  Lock lock(mutex_);
  for (const LanePolicy& policy : kPolicies) {
    const auto next = lane_of(policy.kind).next();
    if (next && next->first <= clock_.now()) {
      run(policy.kind, next->second, lock);
      return true;
    }
  }
  return false;
}

void Scheduler::work(JobKind kind) {
  const LanePolicy& policy = policy_of(kind);
  ::pthread_setname_np(::pthread_self(), policy.name);
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread, ::getpriority(PRIO_PROCESS, thread) + policy.niceness);

  Lane& lane = lane_of(kind);
  Lock lock(mutex_);
  while (!stopping_) {
    const auto next = lane.next();
    if (!next) {
      lane.changed.wait(lock);
    } else if (const auto delay = next->first - clock_.now(); delay.count() > 0) {
      lane.changed.wait_for(lock, delay);
    } else {
      run(kind, next->second, lock);
    }
  }
}

void Scheduler::run(JobKind kind, std::uint64_t owner, Lock& lock) {
  const LanePolicy& policy = policy_of(kind);
  Lane& lane = lane_of(kind);
  Job job = lane.remove(owner);
  lane.running.insert(owner);
  lock.unlock();
  bool failed = false;
  try {
    job();
  } catch (const std::exception& error) {
    log::error("the {} job failed, and will run again in {} s: {}", policy.name,
               policy.retry_after.count(), error.what());
    failed = true;
  }
  lock.lock();
  lane.running.erase(owner);
  lane.changed.notify_all();
  if (failed) {
    lane.remove(owner);
    lane.add(owner, clock_.now() + policy.retry_after, std::move(job));
  }
}

}  // namespace hermod::table
