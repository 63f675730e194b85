#include "ingest/embedded_kafka.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "base/error.h"
#include "ingest/kafka/client.h"

namespace hermod::ingest {
namespace {

constexpr std::int32_t kBrokerId = 1;
constexpr int kFlushTimeoutMs = 30'000;
constexpr int kQueuePollMs = 5;

void check(rd_kafka_resp_err_t status, std::string_view action) {
  if (status != RD_KAFKA_RESP_ERR_NO_ERROR) {
    fail(ErrorCode::kUnavailable, "could not {}: {}", action, rd_kafka_err2str(status));
  }
}

void* pointer_to(const std::optional<std::string_view>& bytes) {
  if (!bytes) {
    return nullptr;
  }
  return const_cast<char*>(bytes->empty() ? "" : bytes->data());
}

}  // namespace

struct EmbeddedBroker::State {
  KafkaClient owner = make_client(RD_KAFKA_PRODUCER, make_config({{"log_level", "3"}}));
  Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster{
      rd_kafka_mock_cluster_new(owner.get(), 1)};
};

EmbeddedBroker::EmbeddedBroker() : state_(std::make_unique<State>()) {
  if (state_->cluster == nullptr) {
    fail(ErrorCode::kUnavailable, "could not start the embedded Kafka broker");
  }
}

EmbeddedBroker::~EmbeddedBroker() = default;

std::string EmbeddedBroker::address() const {
  return rd_kafka_mock_cluster_bootstraps(state_->cluster.get());
}

void EmbeddedBroker::create_topic(const std::string& topic, int partitions) {
  check(rd_kafka_mock_topic_create(state_->cluster.get(), topic.c_str(), partitions, 1),
        "create the topic");
}

void EmbeddedBroker::go_away() {
  check(rd_kafka_mock_broker_set_down(state_->cluster.get(), kBrokerId), "stop the broker");
}

void EmbeddedBroker::come_back() {
  check(rd_kafka_mock_broker_set_up(state_->cluster.get(), kBrokerId), "start the broker");
}

struct Producer::State {
  static void note_failure(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* state) {
    static_cast<State*>(state)->failure = message->err;
  }

  rd_kafka_resp_err_t failure = RD_KAFKA_RESP_ERR_NO_ERROR;
  KafkaClient client;
  KafkaTopic topic;
};

Producer::Producer(const std::string& brokers, const std::string& topic)
    : state_(std::make_unique<State>()) {
  KafkaConfig config = make_config({{"bootstrap.servers", brokers},
                                    {"compression.codec", "lz4"},
                                    {"delivery.report.only.error", "true"},
                                    {"max.in.flight", "1"},
                                    {"queue.buffering.max.kbytes", "16384"},
                                    {"reconnect.backoff.max.ms", "500"},
                                    {"log_level", "2"}});
  rd_kafka_conf_set_opaque(config.get(), state_.get());
  rd_kafka_conf_set_dr_msg_cb(config.get(), State::note_failure);
  state_->client = make_client(RD_KAFKA_PRODUCER, std::move(config));
  state_->topic = make_topic(state_->client, topic);
}

Producer::~Producer() = default;

void Producer::send(const Message& message) {
  while (rd_kafka_produce(state_->topic.get(), message.partition.value_or(RD_KAFKA_PARTITION_UA),
                          RD_KAFKA_MSG_F_COPY, pointer_to(message.value),
                          message.value.value_or("").size(), pointer_to(message.key),
                          message.key.value_or("").size(), nullptr) != 0) {
    if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      check(rd_kafka_last_error(), "send a message");
    }
    rd_kafka_poll(state_->client.get(), kQueuePollMs);
  }
}

void Producer::flush() {
  check(rd_kafka_flush(state_->client.get(), kFlushTimeoutMs), "reach the broker");
  check(std::exchange(state_->failure, RD_KAFKA_RESP_ERR_NO_ERROR), "deliver a message");
}

}  // namespace hermod::ingest
