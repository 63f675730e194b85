#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/format/decoder.h"
#include "ingest/kafka/consumer.h"
#include "ingest/row/batch_builder.h"

namespace hermod::ingest {

/// Copies of messages, to be decoded into one write.
class MessageBatch {
 public:
  /// Throws kBadRequest for options that cannot work.
  explicit MessageBatch(const SourceConfig& config);

  void add(const KafkaMessage& message);
  void clear();
  std::size_t size() const { return messages_.size(); }
  std::size_t bytes() const { return bytes_.size(); }

  /// A message that cannot be read becomes a reject. The result borrows from this batch.
  DecodedBatch decode(const SchemaPtr& schema, Timestamp now);
  /// As `_rejects` shows it.
  std::string origin_of(std::uint32_t message) const;
  /// The partition of each message that the last `decode` skipped for having no value.
  const std::vector<std::int32_t>& skipped() const { return skipped_; }

 private:
  /// Its key and then its value lie in `bytes_`.
  struct Message {
    std::int32_t partition = 0;
    std::int64_t offset = 0;
    std::optional<Timestamp> time;
    std::size_t begin = 0;
    std::size_t key_bytes = 0;
    std::size_t value_bytes = 0;
    bool is_tombstone = false;
    /// Why its value could not be made decodable, if so.
    std::string problem;
  };

  void add_rows(const Message& message, RowBuilder& rows);

  const std::string topic_;
  const WriteOptions options_;
  std::unique_ptr<Decoder> decoder_;
  BatchBuilder builder_;
  std::vector<Message> messages_;
  Bytes bytes_;
  std::vector<std::int32_t> skipped_;
};

}  // namespace hermod::ingest
