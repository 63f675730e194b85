#include "cluster/log/log.h"

#include <condition_variable>
#include <deque>
#include <limits>

#include "base/error.h"
#include "cluster/log/chunk.h"

namespace hermod::cluster {
namespace {

constexpr int kQueryTimeoutMs = 3000;
constexpr int kReportWaitMs = 100;

ingest::KafkaConfig config_of(const Settings& settings, ingest::Settings own) {
  own.insert(own.end(), {{"bootstrap.servers", settings.kafka},
                         {"client.id", "hermod-" + settings.node},
                         {"socket.keepalive.enable", "true"},
                         {"socket.nagle.disable", "true"},
                         {"reconnect.backoff.max.ms", "500"},
                         {"log_level", "2"}});
  own.insert(own.end(), settings.kafka_settings.begin(), settings.kafka_settings.end());
  return ingest::make_config(own);
}

std::uint16_t chunk_count_of(const NewRecord& record) {
  return static_cast<std::uint16_t>(
      std::max<std::size_t>(1, (record.bytes.size() + kChunkBytes - 1) / kChunkBytes));
}

}  // namespace

/// The chunks of one append on their way. librdkafka reports on every one, if only at its timeout.
class Log::Delivery {
 public:
  /// Of the chunks of one record.
  struct Receipt {
    Delivery& delivery;
    TopicPtr topic;
    std::int64_t first_offset = std::numeric_limits<std::int64_t>::max();
  };

  static void report(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* /*log*/) {
    static_cast<Receipt*>(message->_private)
        ->delivery.note(*static_cast<Receipt*>(message->_private), message->err, message->offset);
  }

  /// The record's bytes are not copied, and must stay until wait() returns.
  void send(const NewRecord& record, const ChunkKey& key, Receipt& receipt) {
    const std::string_view chunk =
        std::string_view(record.bytes).substr(key.index * kChunkBytes, kChunkBytes);
    {
      const std::lock_guard lock(mutex_);
      ++on_their_way_;
    }
    if (rd_kafka_produce(receipt.topic.get(), 0, 0, const_cast<char*>(chunk.data()), chunk.size(),
                         &key, sizeof key, &receipt) != 0) {
      note(receipt, rd_kafka_last_error(), 0);
    }
  }

  rd_kafka_resp_err_t wait() {
    std::unique_lock lock(mutex_);
    reported_.wait(lock, [this] { return on_their_way_ == 0; });
    return failure_;
  }

 private:
  void note(Receipt& receipt, rd_kafka_resp_err_t status, std::int64_t offset) {
    const std::lock_guard lock(mutex_);
    failure_ = status != RD_KAFKA_RESP_ERR_NO_ERROR ? status : failure_;
    receipt.first_offset = std::min(receipt.first_offset, offset);
    --on_their_way_;
    reported_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable reported_;
  std::size_t on_their_way_ = 0;
  rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

Log::Log(const Settings& settings) : brokers_(settings.kafka) {
  // A chunk that may have arrived is never sent again, so no record can be in a log twice.
  ingest::KafkaConfig writing = config_of(
      settings,
      {{"acks", "all"}, {"retries", "0"}, {"linger.ms", "0"}, {"message.timeout.ms", "8000"}});
  rd_kafka_conf_set_dr_msg_cb(writing.get(), Delivery::report);
  rd_kafka_conf_set_error_cb(writing.get(), [](rd_kafka_t*, int, const char*, void*) {});
  producer_ = ingest::make_client(RD_KAFKA_PRODUCER, std::move(writing));

  // One fetch serves all of a broker's logs, and a reader that starts must wait for its end.
  ingest::KafkaConfig reading = config_of(settings, {{"allow.auto.create.topics", "true"},
                                                     {"auto.offset.reset", "error"},
                                                     {"check.crcs", "true"},
                                                     {"enable.auto.commit", "false"},
                                                     {"fetch.wait.max.ms", "20"},
                                                     {"fetch.error.backoff.ms", "100"},
                                                     {"queued.max.messages.kbytes", "2048"},
                                                     {"fetch.max.bytes", "8388608"}});
  rd_kafka_conf_set_opaque(reading.get(), this);
  rd_kafka_conf_set_error_cb(reading.get(), [](rd_kafka_t*, int, const char*, void* self) {
    ++static_cast<Log*>(self)->disruptions_;
  });
  consumer_ = ingest::make_client(RD_KAFKA_CONSUMER, std::move(reading));

  reporter_ = std::thread([this] {
    while (!is_stopping_) {
      rd_kafka_poll(producer_.get(), kReportWaitMs);
    }
  });
}

Log::~Log() {
  is_stopping_ = true;
  reporter_.join();
}

void Log::append(std::span<const NewRecord> records) {
  Delivery delivery;
  std::deque<Delivery::Receipt> receipts;
  for (const NewRecord& record : records) {
    receipts.push_back({delivery, topic_for_writing(record.topic)});
  }
  for (std::size_t place = 0; place < records.size(); ++place) {
    const NewRecord& record = records[place];
    for (ChunkKey key{.count = chunk_count_of(record), .record = record.id}; !key.is_last();
         ++key.index) {
      delivery.send(record, key, receipts[place]);
    }
  }
  if (const rd_kafka_resp_err_t failure = delivery.wait()) {
    fail_unavailable(rd_kafka_err2str(failure));
  }
  for (std::size_t place = 0; place < records.size(); ++place) {
    const std::uint16_t count = chunk_count_of(records[place]);
    const ChunkKey last{.index = static_cast<std::uint16_t>(count - 1),
                        .count = count,
                        .record = records[place].id,
                        .first_offset = receipts[place].first_offset};
    delivery.send(records[place], last, receipts[place]);
  }
  if (const rd_kafka_resp_err_t failure = delivery.wait()) {
    fail_unavailable(rd_kafka_err2str(failure));
  }
}

Log::Bounds Log::bounds(const std::string& topic) {
  const auto find = [&](std::int64_t which) {
    // The readers' connection would answer only after its fetch.
    const ingest::FoundOffset found =
        ingest::find_offset(producer_.get(), topic, 0, which, kQueryTimeoutMs);
    if (found.status != RD_KAFKA_RESP_ERR_NO_ERROR) {
      fail_unavailable(rd_kafka_err2str(found.status));
    }
    return found.offset;
  };
  return {find(RD_KAFKA_OFFSET_BEGINNING), find(RD_KAFKA_OFFSET_END)};
}

Log::TopicPtr Log::topic_for_writing(const std::string& name) {
  {
    const std::lock_guard lock(topics_mutex_);
    if (const auto known = topics_.find(name); known != topics_.end()) {
      return known->second;
    }
  }
  // This finds the leader, which librdkafka would otherwise look for only within a second.
  bounds(name);
  const std::lock_guard lock(topics_mutex_);
  return topics_.try_emplace(name, ingest::make_topic(producer_, name)).first->second;
}

void Log::forget(const std::string& topic) {
  const std::lock_guard lock(topics_mutex_);
  topics_.erase(topic);
}

std::uint64_t Log::disruptions() {
  const std::lock_guard lock(disruptions_mutex_);
  rd_kafka_poll(consumer_.get(), 0);
  return disruptions_;
}

void Log::fail_unavailable(std::string_view reason) const {
  fail(ErrorCode::kUnavailable, "Kafka at {} is out of reach or refuses ({})", brokers_, reason);
}

}  // namespace hermod::cluster
