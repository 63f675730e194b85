#include "cluster/table/editing.h"

#include "cluster/log/shard_rows.h"
#include "cluster/shard/edits.h"
#include "cluster/shard/methods.h"
#include "cluster/table/writing.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// With an owner that does not take a decision at once.
constexpr auto kPatience = 2s;

/// The shards of a table while they are held.
class Hold {
 public:
  Hold(const TableServices& services, const TableEntry& table)
      : services_(services),
        generation_(table.generation),
        gathering_(services.segments),
        shards_(table.definition->shards) {}
  Hold(const Hold&) = delete;

  /// Those that have not been ended go on unchanged.
  ~Hold() {
    for (Held& shard : shards_) {
      shard.change.Clear();
    }
    end_each(give_up_after(kPatience));
  }

  /// One by one, in order, so that two statements cannot wait for each other.
  table::SnapshotPtr begin(proto::BeginEditRequest::Kind kind) {
    for (std::uint32_t number = 0; number < shards_.size(); ++number) {
      services_.router.for_each_owner(
          generation_, {number}, [&](const Member& owner, const proto::Shards& shard) {
            proto::BeginEditRequest request;
            *request.mutable_pin() = gathering_.request_to(owner, shard);
            request.set_kind(kind);
            shards_[number].owner = owner;
            gathering_.add(owner, generation_,
                           services_.peers.call(owner, methods::kBeginEdit, request));
          });
      started_ = number == 0 ? Clock::now() : started_;
    }
    return gathering_.finish(generation_);
  }

  proto::EndEditRequest& change_of(std::uint32_t shard) { return shards_[shard].change; }

  /// Returns the number of rows deleted.
  std::uint64_t end() {
    // Some owners may have stopped waiting, or be about to.
    if (Clock::now() - started_ > Edits::kLongestHold - 1min) {
      fail(ErrorCode::kTimeout,
           "the statement held its shards for over {} minutes, and changed nothing; split it into "
           "several with WHERE",
           Edits::kLongestHold.count() - 1);
    }
    end_each(kNeverGiveUp);
    std::uint64_t deleted_rows = 0;
    std::vector<std::uint32_t> in_doubt;
    for (std::uint32_t number = 0; number < shards_.size(); ++number) {
      const Held& shard = shards_[number];
      deleted_rows += shard.deleted_rows;
      if (shard.failure && (shard.change.has_update() || !shard.change.deletions().empty())) {
        in_doubt.push_back(number);
      }
    }
    if (!in_doubt.empty()) {
      fail(ErrorCode::kUnavailable,
           "{} cannot answer: {}. The statement may not have taken effect on shard {}, and has on "
           "any others",
           services_.registry.view()->describe({generation_, in_doubt[0]}),
           shards_[in_doubt[0]].failure->what(),
           fmt::format("{}", fmt::join(in_doubt, " and shard ")));
    }
    return deleted_rows;
  }

 private:
  struct Held {
    /// Until it is ended.
    std::optional<Member> owner;
    proto::EndEditRequest change;
    std::uint64_t deleted_rows = 0;
    std::optional<Error> failure;
  };

  void end_each(const CheckRunning& check) {
    std::vector<std::uint32_t> held;
    for (std::uint32_t number = 0; number < shards_.size(); ++number) {
      if (shards_[number].owner) {
        held.push_back(number);
      }
    }
    run_together(held.size(), [&](std::size_t task) { end_one(held[task], check); });
  }

  void end_one(std::uint32_t number, const CheckRunning& check) {
    Held& shard = shards_[number];
    shard.change.set_edit(gathering_.id());
    shard.change.mutable_shards()->add_numbers(number);
    shard.change.mutable_shards()->set_catalog_version(services_.registry.view()->version);
    // An owner takes a decision once, so it is safe to send again to one that was busy.
    const Clock::time_point deadline = Clock::now() + kPatience;
    while (!try_to_end(shard, check) && Clock::now() < deadline) {
      std::this_thread::sleep_for(100ms);
    }
    shard.owner.reset();
  }

  /// False if another try might do better.
  bool try_to_end(Held& shard, const CheckRunning& check) {
    try {
      shard.deleted_rows =
          services_.peers.call(*shard.owner, methods::kEndEdit, shard.change, check).deleted_rows();
      shard.failure.reset();
      return true;
    } catch (const Error& error) {
      shard.failure = error;
      return error.code() != ErrorCode::kNotReady;
    }
  }

  const TableServices& services_;
  const Generation generation_;
  Gathering gathering_;
  std::vector<Held> shards_;
  /// When the first shard was taken.
  Clock::time_point started_;
};

}  // namespace

void update_rows(const TableServices& services, const TableEntry& table,
                 const table::Table::WriteMaker& make) {
  Hold hold(services, table);
  const table::SnapshotPtr snapshot = hold.begin(proto::BeginEditRequest::UPDATE);
  table::Write write = make(snapshot);
  if (write.rows.row_count == 0) {
    return;
  }
  if (write.decoded_against == nullptr) {
    write.decoded_against = snapshot->definition->schema;
  }
  const ViewPtr view = agree_on_schema(services.registry, table, write);
  if (view == nullptr) {
    fail(ErrorCode::kUnavailable,
         "the columns of {} changed during the statement, which changed nothing; run it again",
         table.definition->name);
  }
  for (proto::ShardRows& rows :
       split_by_shard(write, *view->state.require_table(table).definition, 0)) {
    proto::EndEditRequest& change = hold.change_of(rows.shard());
    *change.mutable_update() = std::move(rows);
  }
  hold.end();
}

std::uint64_t delete_rows(const TableServices& services, const TableEntry& table,
                          const table::Table::RowChooser& choose) {
  Hold hold(services, table);
  const table::SnapshotPtr snapshot = hold.begin(proto::BeginEditRequest::DELETE);
  const std::vector<index::RowSet> chosen = choose(snapshot);
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    if (!chosen[place].empty()) {
      const table::SegmentEntry& entry = snapshot->segments[place];
      proto::EndEditRequest::Deletion& deletion = *hold.change_of(entry.shard).add_deletions();
      deletion.set_segment(Gathering::id_in_shard(entry));
      deletion.set_rows(chosen[place].serialize());
    }
  }
  return hold.end();
}

}  // namespace hermod::cluster
