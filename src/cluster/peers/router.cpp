#include "cluster/peers/router.h"

#include <future>

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// What opening a shard is given, beyond the time that its owner's death may go unnoticed.
constexpr auto kTimeToOpen = 5s;
constexpr auto kRetryAfter = 15ms;

struct Group {
  const Member* owner = nullptr;
  proto::Shards shards;
  std::optional<Error> failure;
};

bool is_absence(const Error& error) {
  return error.code() == ErrorCode::kNotReady || error.code() == ErrorCode::kUnavailable;
}

std::vector<Group> group_by_owner(const View& view, Generation generation,
                                  std::span<const std::uint32_t> shards) {
  view.require_table_of(generation);
  std::vector<Group> groups;
  for (const std::uint32_t number : shards) {
    const Member* owner = view.owner_of({generation, number});
    auto group = std::find_if(groups.begin(), groups.end(),
                              [&](const Group& other) { return other.owner == owner; });
    if (group == groups.end()) {
      group = groups.insert(group, {owner});
      group->shards.set_generation(generation);
      group->shards.set_catalog_version(view.version);
    }
    group->shards.add_numbers(number);
  }
  return groups;
}

void attempt(Group& group, const Router::OwnerCall& call) {
  try {
    if (group.owner == nullptr) {
      fail(ErrorCode::kNotReady, "no living node has it");
    }
    call(*group.owner, group.shards);
  } catch (const Error& error) {
    if (!is_absence(error)) {
      throw;
    }
    group.failure = error;
  }
}

[[noreturn]] void give_up(const View& view, const Group& group) {
  fail(ErrorCode::kUnavailable, "shard {} of {} cannot answer: {}",
       fmt::format("{}", fmt::join(group.shards.numbers(), " and shard ")),
       view.require_table_of(group.shards.generation()).definition->name, group.failure->what());
}

}  // namespace

void Router::for_each_owner(Generation generation, std::vector<std::uint32_t> shards,
                            const OwnerCall& call, const CheckRunning& check) const {
  const Clock::time_point started = Clock::now();
  std::optional<Clock::time_point> deadline;
  while (true) {
    const ViewPtr view = registry_.view();
    std::vector<Group> groups = group_by_owner(*view, generation, shards);
    run_together(groups.size(), [&](std::size_t task) { attempt(groups[task], call); });

    std::erase_if(groups, [](const Group& group) { return !group.failure; });
    if (groups.empty()) {
      return;
    }
    const Clock::time_point now = Clock::now();
    deadline = deadline.value_or(std::max<Clock::time_point>(started + registry_.timeout(), now) +
                                 kTimeToOpen);
    shards.clear();
    for (const Group& group : groups) {
      if (group.failure->code() != ErrorCode::kNotReady || now > *deadline) {
        give_up(*view, group);
      }
      shards.insert(shards.end(), group.shards.numbers().begin(), group.shards.numbers().end());
    }
    check();
    std::this_thread::sleep_for(kRetryAfter);
  }
}

void Router::for_all_owners(Generation generation, const OwnerCall& call,
                            const CheckRunning& check) const {
  std::vector<std::uint32_t> shards(
      registry_.view()->require_table_of(generation).definition->shards);
  std::iota(shards.begin(), shards.end(), 0);
  for_each_owner(generation, std::move(shards), call, check);
}

void for_each_member(const View& view, const std::function<void(const Member&)>& call) {
  run_together(view.members.size(), [&](std::size_t task) {
    try {
      call(std::next(view.members.begin(), static_cast<std::ptrdiff_t>(task))->second);
    } catch (const Error& error) {
      if (!is_absence(error)) {
        throw;
      }
    }
  });
}

void run_together(std::size_t tasks, const std::function<void(std::size_t task)>& run) {
  // A future waits for its task when it is destroyed.
  std::vector<std::future<void>> others;
  for (std::size_t task = 1; task < tasks; ++task) {
    others.push_back(std::async(std::launch::async, std::cref(run), task));
  }
  if (tasks > 0) {
    run(0);
  }
  for (std::future<void>& other : others) {
    other.get();
  }
}

}  // namespace hermod::cluster
