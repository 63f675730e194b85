#include "cluster/log/log_reader.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/hash.h"

namespace hermod::cluster {
namespace {

constexpr int kOffsetBits = 48;
constexpr int kLeaderTimeoutMs = 3000;
constexpr int kWakeTimeoutMs = 100;
/// The chunks of so many unfinished records are kept. Those of others are read again at their end.
constexpr std::size_t kMaxPartials = 4;

using Message = ingest::Owned<rd_kafka_message_t, rd_kafka_message_destroy>;

std::string_view key_bytes_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}

std::string_view chunk_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

std::uint64_t fingerprint_of(const rd_kafka_message_t& message) {
  return hash_bytes(key_bytes_of(message)) | 1;
}

/// None for a message that no node wrote.
std::optional<ChunkKey> key_of(const rd_kafka_message_t& message) {
  if (message.key_len != sizeof(ChunkKey)) {
    return std::nullopt;
  }
  const auto key = load<ChunkKey>(key_bytes_of(message).data());
  const bool is_sound = key.index < key.count && (key.is_last() || message.len == kChunkBytes);
  return is_sound ? std::optional(key) : std::nullopt;
}

}  // namespace

LogReader::LogReader(Log& log, std::string topic)
    : log_(log), name_(std::move(topic)), queue_(rd_kafka_queue_new(log.consumer_.get())) {}

LogReader::~LogReader() {
  stop_fetching();
}

void LogReader::start_at(const LogPosition& position) {
  stop_fetching();
  lives_ = position.sequence >> kOffsetBits;
  offset_ = position.sequence - (lives_ << kOffsetBits);
  fingerprint_ = position.fingerprint;
  is_checking_ = fingerprint_ != 0;
  loss_.reset();
}

LogPosition LogReader::position() const {
  return {(lives_ << kOffsetBits) + offset_, fingerprint_};
}

void LogReader::interrupt() {
  rd_kafka_queue_yield(queue_.get());
}

void LogReader::stop_fetching() {
  if (std::exchange(is_fetching_, false)) {
    rd_kafka_consume_stop(topic_.get(), 0);
  }
}

void LogReader::fetch_from(std::int64_t offset) {
  stop_fetching();
  if (topic_ == nullptr) {
    // This finds the leader, which librdkafka would otherwise look for only within a second.
    ingest::find_offset(log_.consumer_.get(), name_, 0, RD_KAFKA_OFFSET_END, kLeaderTimeoutMs);
    topic_ = ingest::make_topic(log_.consumer_, name_);
  }
  if (rd_kafka_consume_start_queue(topic_.get(), 0, offset, queue_.get()) != 0) {
    log_.fail_unavailable(rd_kafka_err2str(rd_kafka_last_error()));
  }
  is_fetching_ = true;
}

void LogReader::fetch_with_check() {
  known_disruptions_ = log_.disruptions();
  partials_.clear();
  wanted_.reset();
  is_checking_ = fingerprint_ != 0;
  fetch_from(offset_ - (is_checking_ ? 1 : 0));
}

std::int64_t LogReader::find_end() {
  const Log::Bounds bounds = log_.bounds(name_);
  if (offset_ > bounds.high) {
    start_over(bounds);
  } else if (log_.disruptions() != known_disruptions_) {
    fetch_with_check();
  }
  end_ = bounds.high;
  return (lives_ << kOffsetBits) + bounds.low;
}

/// The offset that was asked for is before the log's start, or past its end.
void LogReader::fit_within(const Log::Bounds& bounds) {
  if (offset_ > bounds.high) {
    start_over(bounds);
  } else if (offset_ < bounds.low) {
    skip_to(bounds.low,
            fmt::format("Kafka deleted offsets {}..{} of {} before they were published to storage, "
                        "and their writes are lost",
                        offset_, bounds.low - 1, name_));
  } else {
    // Only what was to be read again is gone.
    is_checking_ = false;
    fetch_from(offset_);
  }
}

void LogReader::start_over(const Log::Bounds& bounds) {
  ++lives_;
  end_ = bounds.high;
  skip_to(bounds.low, fmt::format("the Kafka topic {} was made anew; any writes that it had from "
                                  "offset {} on are lost",
                                  name_, offset_));
}

void LogReader::skip_to(std::int64_t offset, std::string loss) {
  offset_ = offset;
  fingerprint_ = 0;
  loss_ = std::move(loss);
  fetch_with_check();
}

std::optional<LogEntry> LogReader::next(std::chrono::milliseconds timeout) {
  if (loss_) {
    return LogEntry{.loss = *std::exchange(loss_, std::nullopt), .after = position()};
  }
  if (!is_fetching_) {
    fetch_with_check();
  }
  Message message(rd_kafka_consume_queue(queue_.get(), 0));
  if (message == nullptr) {
    Log::Bounds known;
    rd_kafka_get_watermark_offsets(log_.consumer_.get(), name_.c_str(), 0, &known.low, &known.high);
    if (known.high > offset_) {
      // Once its queue has been full, librdkafka 2.0 fetches again only when it is woken, or after
      // a second.
      ingest::find_offset(log_.consumer_.get(), name_, 0, RD_KAFKA_OFFSET_END, kWakeTimeoutMs);
    }
    message.reset(rd_kafka_consume_queue(queue_.get(), static_cast<int>(timeout.count())));
  }
  if (message == nullptr) {
    return std::nullopt;
  }
  try {
    if (log_.disruptions() != known_disruptions_) {
      fetch_with_check();
    } else if (message->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      fit_within(log_.bounds(name_));
    } else if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      log_.fail_unavailable(rd_kafka_message_errstr(message.get()));
    } else if (message->offset < offset_) {
      take_again(*message);
    } else {
      return take(*message);
    }
  } catch (const Error&) {
    stop_fetching();
    throw;
  }
  return std::nullopt;
}

void LogReader::take_again(const rd_kafka_message_t& message) {
  if (is_checking_ && message.offset + 1 == offset_) {
    if (fingerprint_of(message) != fingerprint_) {
      start_over(log_.bounds(name_));
    }
    is_checking_ = false;
  } else if (const std::optional<ChunkKey> key = key_of(message); key && key->record == wanted_) {
    collect(*key, chunk_of(message));
  }
}

std::optional<LogEntry> LogReader::take(const rd_kafka_message_t& message) {
  const std::optional<ChunkKey> key = key_of(message);
  if (key && key->version != kLogFormatVersion) {
    fail(ErrorCode::kDamagedData, "offset {} of {} has format {}, and this Hermod reads format {}",
         message.offset, name_, key->version, kLogFormatVersion);
  }
  std::optional<LogEntry> entry;
  if (!key) {
    entry = {.loss = fmt::format(
                 "offset {} of the Kafka topic {} was not written by Hermod, and is skipped",
                 message.offset, name_)};
  } else if (!key->is_last()) {
    collect(*key, chunk_of(message));
  } else if (entry = finish(*key, chunk_of(message)); !entry) {
    return std::nullopt;
  }
  is_checking_ = false;
  offset_ = message.offset + 1;
  fingerprint_ = fingerprint_of(message);
  if (entry) {
    entry->after = position();
  }
  return entry;
}

/// None if chunks are missing, which are then read again.
std::optional<LogEntry> LogReader::finish(const ChunkKey& key, std::string_view last_chunk) {
  if (key.count == 1) {
    return LogEntry{.id = key.record, .bytes = std::string(last_chunk)};
  }
  Partial partial = std::move(partial_of(key.record));
  partials_.pop_front();
  const bool has_gone_back = std::exchange(wanted_, std::nullopt) == key.record;
  if (partial.chunks == key.index) {
    return LogEntry{.id = key.record, .bytes = std::move(partial.bytes.append(last_chunk))};
  }
  if (has_gone_back) {
    return LogEntry{.loss = fmt::format("Kafka deleted the start of a write in {} before it was "
                                        "read, and that write is lost",
                                        name_)};
  }
  wanted_ = key.record;
  fetch_from(key.first_offset);
  return std::nullopt;
}

/// Makes it the newest.
LogReader::Partial& LogReader::partial_of(RecordId record) {
  const auto found = std::find_if(partials_.begin(), partials_.end(),
                                  [&](const Partial& partial) { return partial.record == record; });
  if (found != partials_.end()) {
    partials_.splice(partials_.begin(), partials_, found);
  } else {
    partials_.push_front({.record = record});
    partials_.resize(std::min(partials_.size(), kMaxPartials));
  }
  return partials_.front();
}

void LogReader::collect(const ChunkKey& key, std::string_view chunk) {
  Partial& partial = partial_of(key.record);
  partial.bytes.reserve(key.count * kChunkBytes);
  partial.bytes.resize(std::max(partial.bytes.size(), (key.index + 1) * kChunkBytes));
  chunk.copy(partial.bytes.data() + key.index * kChunkBytes, kChunkBytes);
  ++partial.chunks;
}

}  // namespace hermod::cluster
