#include "ingest/kafka/client.h"

#include <array>

#include "base/error.h"
#include "base/log.h"

namespace hermod::ingest {
namespace {

using Reason = std::array<char, 512>;

void forward_log(const rd_kafka_t* /*client*/, int /*level*/, const char* /*facility*/,
                 const char* text) {
  log::warn("kafka: {}", text);
}

}  // namespace

KafkaConfig make_config(const Settings& settings) {
  KafkaConfig config(rd_kafka_conf_new());
  rd_kafka_conf_set_log_cb(config.get(), forward_log);
  Reason reason{};
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), reason.data(),
                          reason.size()) != RD_KAFKA_CONF_OK) {
      fail(ErrorCode::kBadRequest, "bad Kafka setting \"{}\": {}", name, reason.data());
    }
  }
  return config;
}

KafkaClient make_client(rd_kafka_type_t type, KafkaConfig config) {
  Reason reason{};
  rd_kafka_conf_t* const given = config.release();
  KafkaClient client(rd_kafka_new(type, given, reason.data(), reason.size()));
  if (client == nullptr) {
    config.reset(given);  // Only a client that was made takes it over.
    fail(ErrorCode::kBadRequest, "bad Kafka settings: {}", reason.data());
  }
  return client;
}

KafkaTopic make_topic(const KafkaClient& client, const std::string& name) {
  KafkaTopic topic(rd_kafka_topic_new(client.get(), name.c_str(), nullptr));
  if (topic == nullptr) {
    fail(ErrorCode::kBadRequest, "bad Kafka topic: {}", rd_kafka_err2str(rd_kafka_last_error()));
  }
  return topic;
}

FoundOffset find_offset(rd_kafka_t* client, const std::string& topic, std::int32_t partition,
                        std::int64_t which, int timeout_ms) {
  const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
      rd_kafka_topic_partition_list_new(1));
  // The protocol takes the two ends as times.
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = which;
  const rd_kafka_resp_err_t status = rd_kafka_offsets_for_times(client, list.get(), timeout_ms);
  if (status != RD_KAFKA_RESP_ERR_NO_ERROR || list->elems->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return {status != RD_KAFKA_RESP_ERR_NO_ERROR ? status : list->elems->err};
  }
  if (list->elems->offset < 0) {
    return {RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE};
  }
  return {.offset = list->elems->offset};
}

}  // namespace hermod::ingest
