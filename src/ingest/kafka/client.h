#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <string>

#include "ingest/write_options.h"

// Owners for librdkafka's handles. Only sources that talk to Kafka include this.

namespace hermod::ingest {

template <auto destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* handle) const {
    destroy(handle);
  }
};

template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

using KafkaConfig = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using KafkaClient = Owned<rd_kafka_t, rd_kafka_destroy>;
using KafkaTopic = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;

// Each throws kBadRequest with librdkafka's reason.

/// Later settings override earlier ones. The client's log goes to ours.
KafkaConfig make_config(const Settings& settings);
KafkaClient make_client(rd_kafka_type_t type, KafkaConfig config);
KafkaTopic make_topic(const KafkaClient& client, const std::string& name);

struct FoundOffset {
  rd_kafka_resp_err_t status = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::int64_t offset = 0;
};

/// Asks a partition's leader for RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END. librdkafka's own
/// call for that ignores its timeout before version 2.3, and blocks while the leader is down.
FoundOffset find_offset(rd_kafka_t* client, const std::string& topic, std::int32_t partition,
                        std::int64_t which, int timeout_ms);

}  // namespace hermod::ingest
