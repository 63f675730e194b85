#include "ingest/kafka/message_batch.h"

#include "base/error.h"
#include "ingest/format/decodable.h"
#include "ingest/format/tombstone.h"
#include "ingest/format/transcoder.h"

namespace hermod::ingest {
namespace {

/// The buffer of a small batch serves the next. A large one is cheap to make again.
constexpr std::size_t kMaxKeptBytes = 1 << 20;

}  // namespace

MessageBatch::MessageBatch(const SourceConfig& config)
    : topic_(config.topic),
      options_(config.write),
      decoder_(Decoder::create(options_)),
      builder_(options_) {
  if (!options_.encoding.empty()) {
    const Transcoder refuses_unknown_names(options_.encoding);
  }
}

void MessageBatch::add(const KafkaMessage& message) {
  Message copy{.partition = message.partition,
               .offset = message.offset,
               .time = message.time,
               .begin = bytes_.size(),
               .key_bytes = message.key.size(),
               .is_tombstone = !message.value};
  bytes_.append(message.key);
  bytes_.push_back('\n');
  const std::size_t value_begin = bytes_.size();
  const std::string_view value = message.value.value_or("");
  try {
    append_decodable(value, options_, bytes_);
  } catch (const Error& error) {
    copy.problem = error.what();
    bytes_.resize(value_begin);
    bytes_.append(value);
  }
  copy.value_bytes = bytes_.size() - value_begin;
  bytes_.push_back('\n');
  messages_.push_back(std::move(copy));
}

void MessageBatch::clear() {
  messages_.clear();
  bytes_.clear();
  if (bytes_.allocated_bytes() > kMaxKeptBytes) {
    bytes_ = {};
  }
}

void MessageBatch::add_rows(const Message& message, RowBuilder& rows) {
  const std::string_view key = view_of(bytes_).substr(message.begin, message.key_bytes);
  const Record value{{key.data() + key.size() + 1, message.value_bytes}, 1};
  if (message.is_tombstone && rows.has_key()) {
    add_tombstone(key, rows);
    return;
  }
  if (!message.problem.empty()) {
    rows.reject(value, message.problem);
    return;
  }
  const std::uint64_t rows_before = rows.row_count() + rows.rejected_count();
  try {
    if (!message.is_tombstone) {
      decoder_->decode({without_byte_order_mark(value.text), key}, rows);
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kTypeMismatch) {
      throw;
    }
    rows.reject(value, error.what());
  }
  if (rows.row_count() + rows.rejected_count() > rows_before) {
    return;
  }
  if (options_.format == Format::kCsv && !trimmed(value.text).empty()) {
    rows.reject(value,
                "the message is a header with no rows; name the columns in the source's "
                "columns setting if messages have no header");
  } else {
    skipped_.push_back(message.partition);
  }
}

DecodedBatch MessageBatch::decode(const SchemaPtr& schema, Timestamp now) {
  return builder_.build(schema, now, bytes_.size(), [&](RowBuilder& rows) {
    skipped_.clear();
    for (std::uint32_t index = 0; index < messages_.size(); ++index) {
      rows.begin_message(index, messages_[index].time.value_or(now));
      add_rows(messages_[index], rows);
    }
  });
}

std::string MessageBatch::origin_of(std::uint32_t message) const {
  return fmt::format("kafka {} partition {} offset {}", topic_, messages_[message].partition,
                     messages_[message].offset);
}

}  // namespace hermod::ingest
