#include "cluster/shard/shard.h"

#include <absl/cleanup/cleanup.h>

#include "base/log.h"
#include "cluster/shard/publisher.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

/// A log that is silent for so long is asked whether it is still there.
constexpr auto kProbeEvery = 1s;
/// For so long, queries are answered from a shard that cannot follow its log.
constexpr auto kTroubleGrace = 2s;
constexpr auto kRetryAfter = 250ms;
constexpr auto kIdleWait = 250ms;
constexpr auto kCheckEvery = 20ms;
/// An outcome is first simply waited for, which spares the brokers a question.
constexpr auto kUsualApplyTime = 100ms;
/// Their writers ask at once, and again only if another shard has moved meanwhile.
constexpr std::size_t kMaxOutcomeBytes = 1 << 20;
constexpr std::size_t kMinOutcomes = 16;

std::size_t bytes_of(const proto::RecordOutcome& outcome) {
  constexpr std::size_t kBookkeepingBytes = 128;
  return outcome.ByteSizeLong() + kBookkeepingBytes;
}

}  // namespace

Shard::Shard(const ShardServices& services, ShardId id, MemberId owner, std::uint32_t epoch,
             std::function<void()> on_end)
    : services_(services),
      id_(id),
      owner_(owner),
      epoch_(epoch),
      on_end_(std::move(on_end)),
      reader_(services.log, services.registry.view()->topic_of(id)),
      thread_([this] { run(); }) {}

Shard::~Shard() {
  wish(Wish::kEnd);
  thread_.join();
}

void Shard::wish(Wish wish) {
  const Lock lock(mutex_);
  if (wish > wish_) {
    wish_ = wish;
    reader_.interrupt();
    changed_.notify_all();
  }
}

void Shard::run() {
  while (wish_ == Wish::kServe) {
    try {
      services_.registry.check_lease(owner_);
      const ReplicaPtr replica = std::make_shared<Replica>(services_, id_, epoch_);
      // The manifest may have columns that this node has not heard of.
      services_.registry.fresh_view();
      follow(replica);
    } catch (const Error& error) {
      note_trouble(error);
    }
  }
  has_ended_ = true;
  has_finished_ = true;
  on_end_();
}

void Shard::follow(const ReplicaPtr& replica) {
  const auto check_wanted = [this] {
    if (wish_ >= Wish::kLeave) {
      fail(ErrorCode::kCancelled, "the shard is leaving this node");
    }
  };
  Publisher publisher(*replica, check_wanted, [this] { reader_.interrupt(); });
  // Before the publisher waits for its upload.
  const absl::Cleanup stop = [this] { stop_serving(); };
  for (probe_.reset(); !is_done(publisher, *replica);) {
    try {
      if (!probe_) {
        reader_.start_at(replica->position());
      }
      probe_if_due(publisher);
      apply_next(*replica, publisher);
      if (!probe_->is_reached && reader_.has_reached_end()) {
        note_reached(replica);
      }
    } catch (const Error& error) {
      probe_.reset();
      note_trouble(error);
    }
  }
}

bool Shard::is_done(Publisher& publisher, const Replica& replica) {
  const ViewPtr view = services_.registry.view();
  if (const TableEntry* table = view->table_of(id_.generation)) {
    publisher.note_definition(table->definition);
  }
  const Wish wish = wish_;
  if (wish == Wish::kEnd || replica.is_spoilt()) {
    return true;
  }
  if (wish != Wish::kServe) {
    publisher.hurry();
  }
  publisher.tick();
  if (const Lock lock(mutex_); publish_failure_ != publisher.failure()) {
    publish_failure_ = publisher.failure();
    if (!publish_failure_.empty()) {
      log::warn("{} cannot be published: {}", view->describe(id_), publish_failure_);
    }
  }
  return publisher.has_hurried() || (wish == Wish::kLeave && !publisher.failure().empty());
}

void Shard::probe_if_due(Publisher& publisher) {
  std::uint64_t ticket = 0;
  {
    const Lock lock(mutex_);
    ticket = tickets_given_;
  }
  // While one is being pursued, another would move its goal.
  const bool is_asked = !probe_ || (probe_->is_reached && ticket > probe_->ticket);
  if (is_asked || Clock::now() >= next_probe_) {
    publisher.note_log_start(reader_.find_end());
    probe_ = {ticket};
    next_probe_ = Clock::now() + kProbeEvery;
  }
}

void Shard::apply_next(Replica& replica, Publisher& publisher) {
  const bool has_news = !probe_->is_reached && reader_.has_reached_end();
  std::optional<LogEntry> entry = has_news ? std::nullopt : reader_.next(kIdleWait);
  if (!entry) {
    return;
  }
  const RecordId id = entry->id;
  const std::size_t bytes = entry->bytes.size();
  const std::int64_t sequence = entry->after.sequence;
  if (std::optional<proto::RecordOutcome> outcome = replica.apply(std::move(*entry))) {
    keep_outcome(id, *outcome);
  }
  publisher.note_applied(bytes, sequence);
  if (!probe_->is_reached) {
    next_probe_ = Clock::now() + kProbeEvery;
  }
}

void Shard::note_reached(const ReplicaPtr& replica) {
  // Only this thread changes it.
  if (serving_ == nullptr) {
    replica->table().commit();
    replica->snapshot();
    log::info("serving {}", services_.registry.view()->describe(id_));
  }
  probe_->is_reached = true;
  const Lock lock(mutex_);
  serving_ = replica;
  trouble_.clear();
  tickets_reached_ = probe_->ticket;
  changed_.notify_all();
}

/// Then pauses.
void Shard::note_trouble(const Error& error) {
  Lock lock(mutex_);
  // A table that is slow to take rows makes its log wait, as it would a writer.
  if (error.code() != ErrorCode::kOverloaded) {
    if (trouble_.empty() && wish_ == Wish::kServe) {
      log::warn("{} is held up: {}", services_.registry.view()->describe(id_), error.what());
    }
    trouble_since_ = trouble_.empty() ? Clock::now() : trouble_since_;
    trouble_ = error.what();
  }
  changed_.wait_for(lock, kRetryAfter, [this] { return wish_ == Wish::kEnd; });
}

void Shard::keep_outcome(RecordId record, const proto::RecordOutcome& outcome) {
  const Lock lock(mutex_);
  while (outcome_bytes_ > kMaxOutcomeBytes && outcome_order_.size() > kMinOutcomes) {
    outcome_bytes_ -= bytes_of(outcomes_.extract(outcome_order_.front()).mapped());
    outcome_order_.pop_front();
  }
  // A record is applied again if the shard is opened again.
  if (const auto [kept, is_new] = outcomes_.try_emplace(record, outcome); is_new) {
    outcome_bytes_ += bytes_of(kept->second);
    outcome_order_.push_back(record);
  }
  changed_.notify_all();
}

void Shard::stop_serving() {
  {
    const Lock lock(mutex_);
    serving_ = nullptr;
    changed_.notify_all();
  }
  if (wish_ != Wish::kServe) {
    has_ended_ = true;
    on_end_();
  }
}

void Shard::check_serving(const Lock& /*lock*/) const {
  services_.registry.check_lease(owner_);
  if (!trouble_.empty() && (serving_ == nullptr || Clock::now() > trouble_since_ + kTroubleGrace)) {
    fail(ErrorCode::kNotReady, "{}", trouble_);
  }
  if (serving_ == nullptr || serving_->is_spoilt()) {
    fail(ErrorCode::kNotReady, "it is {}", has_ended_ ? "moving to another node" : "being opened");
  }
}

ReplicaPtr Shard::replica() const {
  const Lock lock(mutex_);
  check_serving(lock);
  return serving_;
}

ReplicaPtr Shard::catch_up(const table::CheckRunning& check) {
  Lock lock(mutex_);
  const std::uint64_t ticket = ++tickets_given_;
  reader_.interrupt();
  for (check_serving(lock); tickets_reached_ < ticket; check_serving(lock)) {
    check();
    changed_.wait_for(lock, kCheckEvery);
  }
  return serving_;
}

proto::RecordOutcome Shard::outcome_of(RecordId record, const table::CheckRunning& check) {
  Lock lock(mutex_);
  if (!changed_.wait_for(lock, kUsualApplyTime, [&] { return outcomes_.contains(record); })) {
    lock.unlock();
    catch_up(check);
    lock.lock();
  }
  const auto kept = outcomes_.find(record);
  if (kept == outcomes_.end()) {
    fail(ErrorCode::kUnavailable, "its owner has changed");
  }
  return kept->second;
}

proto::NodeStatus::Shard Shard::status() const {
  proto::NodeStatus::Shard status;
  status.set_generation(id_.generation);
  status.set_number(id_.number);
  const Lock lock(mutex_);
  status.set_error(trouble_.empty() ? publish_failure_ : trouble_);
  if (!trouble_.empty() || serving_ == nullptr) {
    status.set_state(trouble_.empty() ? "opening" : "failing");
    return status;
  }
  status.set_state(wish_ == Wish::kServe ? "serving" : "moving");
  const table::SnapshotPtr snapshot = serving_->snapshot();
  status.set_segments(snapshot->segments.size());
  status.set_row_count(0);
  status.set_bytes(0);
  for (const table::SegmentEntry& entry : snapshot->segments) {
    status.set_row_count(status.row_count() + entry.live_rows());
    status.set_bytes(status.bytes() + entry.bytes);
  }
  return status;
}

}  // namespace hermod::cluster
