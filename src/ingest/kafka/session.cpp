#include "ingest/kafka/session.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/log.h"
#include "ingest/kafka/message_batch.h"
#include "ingest/target.h"

namespace hermod::ingest {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = KafkaEvent::Kind;
using State = SourceMonitor::State;
using Outcome = table::WriteResult::Outcome;

/// A batch ends at this size, or so long after it began, which bounds the rate of syncs.
constexpr std::size_t kBatchBytes = 4 << 20;
constexpr std::size_t kBatchMessages = 50'000;
constexpr auto kBatchTime = 25ms;
/// How often to look for new partitions and to tell lag monitors.
constexpr auto kUpkeepEvery = 3s;
constexpr int kConnectAttempts = 15;
/// Stored with a position that no message led to.
constexpr std::uint64_t kNoFingerprint = 0;

std::uint64_t fingerprint_of(const KafkaMessage& message) {
  const std::uint64_t key_and_time =
      hash_integer(hash_bytes(message.key) + message.time.value_or(0));
  return (hash_bytes(message.value.value_or("")) ^ key_and_time) | 1;
}

struct Partition {
  /// What the table has.
  std::optional<std::int64_t> stored_offset;
  /// After the batch in hand. None is the earliest there is.
  std::optional<std::int64_t> next_offset;
  std::uint64_t fingerprint = kNoFingerprint;
  /// The message before `next_offset` is being read again, to see that the topic is the same one.
  bool is_checking = false;
  /// Set while no message follows. Transaction markers can put it past `next_offset`.
  std::optional<std::int64_t> end;
  /// The last corrupt batch, which librdkafka may report again and again.
  std::optional<std::int64_t> unreadable_offset;
};

class Session {
 public:
  Session(table::Store& database, const SourceDefinition& definition, Consumer& consumer,
          SourceMonitor& monitor)
      : database_(database),
        definition_(definition),
        consumer_(consumer),
        monitor_(monitor),
        target_(database, definition.table),
        batch_(definition.config) {}

  void run() {
    load_positions();
    const std::vector<std::int32_t> ids = find_topic();
    if (partitions_.empty()) {
      choose_start(ids);
    }
    add_partitions(ids);
    assign();
    report_progress();
    monitor_.set_state(State::kRunning);
    for (Clock::time_point upkeep = Clock::now() + kUpkeepEvery; !monitor_.wait_for_stop();) {
      fill_batch();
      write_batch();
      report_progress();
      if (Clock::now() >= upkeep) {
        keep_up();
        upkeep = Clock::now() + kUpkeepEvery;
      }
    }
  }

 private:
  void load_positions() {
    if (target_.existing() == nullptr) {
      return;
    }
    for (const table::SourcePosition& position : target_.table().positions(definition_.id)) {
      if (definition_.share.has(position.partition)) {
        partitions_[position.partition] = {.stored_offset = position.next_offset,
                                           .next_offset = position.next_offset,
                                           .fingerprint = position.fingerprint};
      }
    }
  }

  std::optional<std::vector<std::int32_t>> own_partitions() {
    std::optional<std::vector<std::int32_t>> ids = consumer_.partitions();
    if (ids) {
      std::erase_if(*ids, [&](std::int32_t id) { return !definition_.share.has(id); });
    }
    return ids;
  }

  std::vector<std::int32_t> connect() {
    std::string reason = "no answer";
    for (int attempt = 0; attempt < kConnectAttempts && !monitor_.wait_for_stop(); ++attempt) {
      if (std::optional<std::vector<std::int32_t>> ids = own_partitions()) {
        while (consumer_.poll(0ms).kind != Kind::kNothing) {
        }
        return std::move(*ids);
      }
      for (KafkaEvent event; (event = consumer_.poll(0ms)).kind != Kind::kNothing;) {
        reason = event.reason;
        monitor_.set_state(State::kFailing, "cannot reach the brokers: " + reason);
      }
    }
    fail(monitor_.wait_for_stop() ? ErrorCode::kCancelled : ErrorCode::kUnavailable,
         "cannot reach the brokers: {}", reason);
  }

  std::vector<std::int32_t> find_topic() {
    try {
      return connect();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kNotFound && partitions_.empty()) {
        choose_start({});
      }
      throw;
    }
  }

  /// Stored at once, or a restart would skip what came meanwhile.
  void choose_start(const std::vector<std::int32_t>& ids) {
    const SourceConfig& config = definition_.config;
    if (ids.empty() && config.starts_at_latest) {
      // All of a partition that is made after the source is later than the source. With this
      // position for the first one to come, no later start is taken for the first.
      partitions_[static_cast<std::int32_t>(definition_.share.index)].next_offset = 0;
    }
    for (const std::int32_t id : ids) {
      if (config.start_time) {
        partitions_[id].next_offset = consumer_.offset_at(id, *config.start_time);
      } else if (config.starts_at_latest) {
        partitions_[id].next_offset = consumer_.watermarks(id).high;
      }
    }
    write_batch();
  }

  /// Returns whether any is new. Those that a re-created topic lacks are not read.
  bool add_partitions(std::vector<std::int32_t> ids) {
    std::sort(ids.begin(), ids.end());
    for (const std::int32_t id : ids) {
      partitions_.try_emplace(id);
    }
    return std::exchange(assigned_, ids) != ids;
  }

  void assign() {
    Offsets offsets;
    for (const std::int32_t id : assigned_) {
      Partition& partition = partitions_[id];
      partition.is_checking = partition.fingerprint != kNoFingerprint;
      partition.end.reset();
      offsets[id] = partition.next_offset ? *partition.next_offset - (partition.is_checking ? 1 : 0)
                                          : Consumer::kEarliest;
    }
    consumer_.assign(offsets);
  }

  void fill_batch() {
    const Clock::time_point deadline = Clock::now() + kBatchTime;
    while (batch_.bytes() < kBatchBytes && batch_.size() < kBatchMessages) {
      KafkaEvent event = consumer_.poll(0ms);
      if (event.kind == Kind::kNothing) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        if (std::exchange(was_behind_, false)) {
          consumer_.resume_fetching();
        }
        if (left <= 0ms) {
          return;
        }
        event = consumer_.poll(left);
      }
      handle(event);
    }
    was_behind_ = true;
  }

  void handle(const KafkaEvent& event) {
    if (event.kind == Kind::kLost) {
      fail(ErrorCode::kUnavailable, "lost the brokers or the topic: {}", event.reason);
    }
    if (event.kind == Kind::kTrouble) {
      has_trouble_ = true;
      monitor_.set_state(State::kRunning, event.reason);
    }
    const auto found = partitions_.find(event.message.partition);
    if (found == partitions_.end()) {
      return;
    }
    Partition& partition = found->second;
    if (event.kind == Kind::kMessage) {
      take(event.message, partition);
    } else if (event.kind == Kind::kUnreadable) {
      note_unreadable(event, partition);
    } else if (event.kind == Kind::kOutOfRange) {
      find_range(found->first, event.reason);
    } else if (event.kind == Kind::kEnd && event.message.offset < partition.next_offset) {
      // A replica that lags ends early too, so the leader is asked.
      if (consumer_.watermarks(found->first).high < partition.next_offset) {
        start_over(found->first);
      }
    } else if (event.kind == Kind::kEnd) {
      partition.end = event.message.offset;
    }
  }

  void take(const KafkaMessage& message, Partition& partition) {
    const bool is_check = std::exchange(partition.is_checking, false);
    if (message.offset < partition.next_offset) {
      if (is_check && message.offset + 1 == partition.next_offset &&
          fingerprint_of(message) != partition.fingerprint) {
        start_over(message.partition);
      }
      return;
    }
    batch_.add(message);
    partition.next_offset = message.offset + 1;
    partition.fingerprint = fingerprint_of(message);
    partition.end.reset();
  }

  void note_unreadable(const KafkaEvent& event, Partition& partition) {
    const KafkaMessage& batch = event.message;
    if (std::exchange(partition.unreadable_offset, batch.offset) != batch.offset) {
      give_notice(batch.partition, fmt::format("the messages of the batch at offset {} cannot be "
                                               "read: {}",
                                               batch.offset, event.reason));
    }
  }

  /// The offset that was asked for is before the partition's start, or past its end.
  void find_range(std::int32_t id, const std::string& reason) {
    const Consumer::Watermarks marks = consumer_.watermarks(id);
    Partition& partition = partitions_[id];
    const std::int64_t next = partition.next_offset.value_or(marks.low);
    if (next > marks.high) {
      start_over(id);
    } else if (next < marks.low) {
      jump(id, marks.low,
           fmt::format("offsets {}..{} were deleted from the topic before they were read", next,
                       marks.low - 1));
    } else if (next == marks.low) {
      partition.fingerprint = kNoFingerprint;  // Only the message to check against is gone.
      assign();
    } else {
      fail(ErrorCode::kUnavailable, "cannot read partition {}: {}", id, reason);
    }
  }

  void start_over(std::int32_t id) {
    jump(id, consumer_.watermarks(id).low,
         fmt::format("the topic was re-created or truncated after offset {} was read; reading it "
                     "again from its start",
                     *partitions_[id].next_offset - 1));
  }

  void jump(std::int32_t id, std::int64_t offset, const std::string& notice) {
    partitions_[id].next_offset = offset;
    partitions_[id].fingerprint = kNoFingerprint;
    give_notice(id, notice);
    assign();
  }

  /// It is stored in `_rejects` together with the offsets, so it outlives a restart.
  void give_notice(std::int32_t id, const std::string& notice) {
    notices_.push_back(
        {.origin = fmt::format("kafka {} partition {}", definition_.config.topic, id),
         .reason = notice,
         .row_count = 0});
    write_batch();
    monitor_.set_notice(id, notice);
  }

  std::vector<table::SourceAdvance> advances() const {
    std::vector<table::SourceAdvance> moved;
    for (const auto& [id, partition] : partitions_) {
      // After a jump, other messages may lead to the very offset that is stored.
      if (partition.next_offset &&
          (partition.next_offset != partition.stored_offset || !notices_.empty())) {
        moved.push_back({partition.stored_offset,
                         {definition_.id, id, *partition.next_offset, partition.fingerprint}});
      }
    }
    return moved;
  }

  /// False if it must be tried again.
  bool try_write() {
    const Reservation room = database_.reserve_for_ingest(2 * batch_.bytes());
    DecodedBatch decoded = batch_.decode(target_.schema(), database_.clock().timestamp());
    attach_rejects(decoded, [this](std::uint32_t message, std::uint64_t /*line*/) {
      return batch_.origin_of(message);
    });
    decoded.write.rejects.insert(decoded.write.rejects.end(), notices_.begin(), notices_.end());
    decoded.write.advances = advances();
    const bool changes_schema = decoded.write.schema != nullptr;
    const Outcome outcome = target_.table().write(std::move(decoded.write)).outcome;
    if (outcome == Outcome::kStalePosition) {
      fail(ErrorCode::kUnavailable, "the table's offsets were moved by another writer");
    }
    if (outcome == Outcome::kWritten && changes_schema) {
      for (const std::string& warning : decoded.warnings) {
        log::warn("source {}: {}", definition_.name, warning);
      }
    }
    return outcome == Outcome::kWritten;
  }

  /// While there is no room nothing is polled, so the queue fills and fetching stops.
  void write_batch() {
    if (advances().empty()) {
      return;
    }
    for (bool is_written = false; !is_written;) {
      try {
        is_written = try_write();
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kOverloaded || monitor_.wait_for_stop(kBatchTime)) {
          throw;
        }
        has_trouble_ = true;
        monitor_.set_state(State::kThrottled, error.what());
      }
    }
    for (auto& [id, partition] : partitions_) {
      partition.stored_offset = partition.next_offset;
    }
    for (const std::int32_t id : batch_.skipped()) {
      monitor_.count_skipped(id);
    }
    batch_.clear();
    notices_.clear();
    if (std::exchange(has_trouble_, false)) {
      monitor_.set_state(State::kRunning);
    }
  }

  void report_progress() {
    for (const std::int32_t id : assigned_) {
      const Partition& partition = partitions_[id];
      const std::optional<std::int64_t> next =
          partition.stored_offset ? partition.stored_offset : partition.end;
      const std::optional<std::int64_t> end = consumer_.known_end(id);
      std::optional<std::int64_t> lag;
      if (next && end) {
        lag = std::max<std::int64_t>(0, *end - partition.end.value_or(*next));
      }
      monitor_.set_progress(id, next, lag);
    }
  }

  void keep_up() {
    if (std::optional<std::vector<std::int32_t>> ids = own_partitions();
        ids && add_partitions(std::move(*ids))) {
      assign();
    }
    Offsets stored;
    for (const auto& [id, partition] : partitions_) {
      if (partition.stored_offset) {
        stored[id] = partition.end.value_or(*partition.stored_offset);
      }
    }
    if (stored != committed_) {
      consumer_.commit(stored);
      committed_ = std::move(stored);
    }
  }

  table::Store& database_;
  const SourceDefinition& definition_;
  Consumer& consumer_;
  SourceMonitor& monitor_;
  Target target_;
  MessageBatch batch_;
  std::map<std::int32_t, Partition> partitions_;
  std::vector<std::int32_t> assigned_;
  std::vector<table::Reject> notices_;
  Offsets committed_;
  /// A batch was full, so librdkafka's queue may have been too.
  bool was_behind_ = false;
  bool has_trouble_ = false;
};

}  // namespace

void run_session(table::Store& database, const SourceDefinition& definition, Consumer& consumer,
                 SourceMonitor& monitor) {
  Session(database, definition, consumer, monitor).run();
}

}  // namespace hermod::ingest
