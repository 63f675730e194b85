#include "ingest/kafka/consumer.h"

#include <span>

#include "base/error.h"
#include "ingest/kafka/client.h"

namespace hermod::ingest {
namespace {

static_assert(Consumer::kEarliest == RD_KAFKA_OFFSET_BEGINNING);

constexpr int kMetadataTimeoutMs = 1000;
constexpr int kQueryTimeoutMs = 5000;
constexpr int kWakeTimeoutMs = 100;

using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// There is no group to leave, and a last commit could wait long for a broker that is away.
void destroy_consumer(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

KafkaConfig consumer_config(const SourceConfig& config, Settings settings) {
  settings.insert(settings.end(), {{"client.id", "hermod"},
                                   {"enable.auto.commit", "false"},
                                   {"enable.auto.offset.store", "false"},
                                   {"enable.partition.eof", "true"},
                                   {"check.crcs", "true"},
                                   {"auto.offset.reset", "error"},
                                   {"fetch.wait.max.ms", "50"},
                                   {"fetch.max.bytes", "4194304"},
                                   {"fetch.error.backoff.ms", "100"},
                                   {"socket.keepalive.enable", "true"},
                                   {"log_level", "2"}});
  settings.insert(settings.end(), config.client.begin(), config.client.end());
  return make_config(settings);
}

void check(rd_kafka_resp_err_t status, std::string_view action) {
  if (status != RD_KAFKA_RESP_ERR_NO_ERROR) {
    fail(ErrorCode::kUnavailable, "could not {}: {}", action, rd_kafka_err2str(status));
  }
}

KafkaEvent::Kind kind_of(rd_kafka_resp_err_t status) {
  switch (status) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      return KafkaEvent::Kind::kMessage;
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
      return KafkaEvent::Kind::kEnd;
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      return KafkaEvent::Kind::kOutOfRange;
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      return KafkaEvent::Kind::kUnreadable;
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:  // Only lag monitors miss the commits.
      return KafkaEvent::Kind::kNothing;
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return KafkaEvent::Kind::kLost;
    default:
      return KafkaEvent::Kind::kTrouble;
  }
}

class BrokerConsumer final : public Consumer {
 public:
  BrokerConsumer(const SourceConfig& config, const std::string& source_name,
                 std::size_t prefetch_bytes);

  std::optional<std::vector<std::int32_t>> partitions() override;
  Watermarks watermarks(std::int32_t partition) override;
  std::int64_t offset_at(std::int32_t partition, Timestamp time) override;
  void assign(const Offsets& offsets) override;
  KafkaEvent poll(std::chrono::milliseconds timeout) override;
  std::optional<std::int64_t> known_end(std::int32_t partition) const override;
  void resume_fetching() override;
  void commit(const Offsets& offsets) override;

 private:
  /// Called from within a poll.
  static void note_error(rd_kafka_t* client, int status, const char* reason, void* opaque);
  KafkaEvent take_noted_error();
  PartitionList list_of(const Offsets& offsets) const;

  const std::string topic_name_;
  KafkaEvent::Kind noted_ = KafkaEvent::Kind::kNothing;
  std::string last_reason_;
  /// One partition for each broker that leads any.
  std::map<std::int32_t, std::int32_t> partition_by_leader_;
  Owned<rd_kafka_t, destroy_consumer> client_;
  KafkaTopic topic_;
  Owned<rd_kafka_message_t, rd_kafka_message_destroy> polled_;
};

void BrokerConsumer::note_error(rd_kafka_t* client, int status, const char* reason, void* opaque) {
  BrokerConsumer& self = *static_cast<BrokerConsumer*>(opaque);
  const bool are_all_down = status == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
  if (!are_all_down || self.last_reason_.empty()) {
    self.last_reason_ = reason;  // That all are down does not say why.
  }
  if (are_all_down || status == RD_KAFKA_RESP_ERR__FATAL) {
    self.noted_ = KafkaEvent::Kind::kLost;
    rd_kafka_yield(client);
  } else if (self.noted_ == KafkaEvent::Kind::kNothing) {
    self.noted_ = KafkaEvent::Kind::kTrouble;
  }
}

KafkaEvent BrokerConsumer::take_noted_error() {
  if (noted_ == KafkaEvent::Kind::kNothing) {
    return {};
  }
  return {.kind = std::exchange(noted_, KafkaEvent::Kind::kNothing), .reason = last_reason_};
}

PartitionList BrokerConsumer::list_of(const Offsets& offsets) const {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic_name_.c_str(), partition)->offset = offset;
  }
  return list;
}

BrokerConsumer::BrokerConsumer(const SourceConfig& config, const std::string& source_name,
                               std::size_t prefetch_bytes)
    : topic_name_(config.topic) {
  KafkaConfig settings = consumer_config(
      config, {{"bootstrap.servers", config.brokers},
               {"group.id", "hermod-" + source_name},
               {"queued.max.messages.kbytes", std::to_string(prefetch_bytes >> 10)}});
  rd_kafka_conf_set_opaque(settings.get(), this);
  rd_kafka_conf_set_error_cb(settings.get(), note_error);
  KafkaClient client = make_client(RD_KAFKA_CONSUMER, std::move(settings));
  topic_ = make_topic(client, config.topic);
  client_.reset(client.release());
  rd_kafka_poll_set_consumer(client_.get());
}

std::optional<std::vector<std::int32_t>> BrokerConsumer::partitions() {
  const rd_kafka_metadata_t* answer = nullptr;
  if (rd_kafka_metadata(client_.get(), 0, topic_.get(), &answer, kMetadataTimeoutMs) !=
      RD_KAFKA_RESP_ERR_NO_ERROR) {
    return std::nullopt;
  }
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  if (metadata->topic_cnt != 1 ||
      metadata->topics->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    fail(ErrorCode::kNotFound, "the brokers have no topic \"{}\" yet", topic_name_);
  }
  const rd_kafka_metadata_topic_t& topic = *metadata->topics;
  check(topic.err, "read the topic");
  std::vector<std::int32_t> ids;
  partition_by_leader_.clear();
  for (const auto& partition : std::span(topic.partitions, topic.partition_cnt)) {
    ids.push_back(partition.id);
    partition_by_leader_.emplace(partition.leader, partition.id);
  }
  return ids;
}

Consumer::Watermarks BrokerConsumer::watermarks(std::int32_t partition) {
  const auto find = [&](std::int64_t which) {
    const FoundOffset found =
        find_offset(client_.get(), topic_name_, partition, which, kQueryTimeoutMs);
    check(found.status, "ask for a partition's offsets");
    return found.offset;
  };
  return {find(RD_KAFKA_OFFSET_BEGINNING), find(RD_KAFKA_OFFSET_END)};
}

std::int64_t BrokerConsumer::offset_at(std::int32_t partition, Timestamp time) {
  const std::int64_t end = watermarks(partition).high;
  const PartitionList list = list_of({{partition, std::max<Timestamp>(time, 0) / kOneMillisecond}});
  check(rd_kafka_offsets_for_times(client_.get(), list.get(), kQueryTimeoutMs),
        "look up the start time");
  check(list->elems->err, "look up the start time");
  return list->elems->offset >= 0 ? list->elems->offset : end;
}

void BrokerConsumer::assign(const Offsets& offsets) {
  check(rd_kafka_assign(client_.get(), list_of(offsets).get()), "read the partitions");
}

KafkaEvent BrokerConsumer::poll(std::chrono::milliseconds timeout) {
  if (noted_ != KafkaEvent::Kind::kNothing) {
    return take_noted_error();
  }
  polled_.reset(rd_kafka_consumer_poll(client_.get(), static_cast<int>(timeout.count())));
  const rd_kafka_message_t* polled = polled_.get();
  if (polled == nullptr) {
    return take_noted_error();
  }
  KafkaEvent event{kind_of(polled->err),
                   {.partition = polled->partition, .offset = polled->offset}};
  if (event.kind != KafkaEvent::Kind::kMessage) {
    event.reason = rd_kafka_message_errstr(polled);
    return event;
  }
  if (polled->payload != nullptr) {
    event.message.value.emplace(static_cast<const char*>(polled->payload), polled->len);
  }
  event.message.key = {static_cast<const char*>(polled->key), polled->key_len};
  Timestamp time = 0;
  const std::int64_t milliseconds = rd_kafka_message_timestamp(polled, nullptr);
  if (milliseconds > 0 && !__builtin_mul_overflow(milliseconds, kOneMillisecond, &time)) {
    event.message.time = time;
  }
  return event;
}

std::optional<std::int64_t> BrokerConsumer::known_end(std::int32_t partition) const {
  Watermarks marks{.high = -1};
  rd_kafka_get_watermark_offsets(client_.get(), topic_name_.c_str(), partition, &marks.low,
                                 &marks.high);
  return marks.high >= 0 ? std::optional(marks.high) : std::nullopt;
}

void BrokerConsumer::resume_fetching() {
  for (const auto& [leader, partition] : partition_by_leader_) {
    find_offset(client_.get(), topic_name_, partition, RD_KAFKA_OFFSET_END, kWakeTimeoutMs);
  }
}

void BrokerConsumer::commit(const Offsets& offsets) {
  rd_kafka_commit(client_.get(), list_of(offsets).get(), /*async=*/1);
}

}  // namespace

void Consumer::check_settings(const SourceConfig& config) {
  destroy_consumer(make_client(RD_KAFKA_CONSUMER, consumer_config(config, {})).release());
}

std::unique_ptr<Consumer> Consumer::create(const SourceConfig& config,
                                           const std::string& source_name,
                                           std::size_t prefetch_bytes) {
  return std::make_unique<BrokerConsumer>(config, source_name, prefetch_bytes);
}

}  // namespace hermod::ingest
