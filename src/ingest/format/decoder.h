#pragma once

#include <memory>
#include <string_view>

#include "ingest/row/row_builder.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// A request's body, or one Kafka message. Both views are followed by kBufferPadding readable
/// bytes, and last as long as the batch.
struct Input {
  std::string_view text;
  /// The message's key, if it has one.
  std::string_view key;
};

/// Reads one format. Use from one thread at a time.
class Decoder {
 public:
  /// Throws kBadRequest for a pattern or a .proto text that cannot work.
  static std::unique_ptr<Decoder> create(const WriteOptions& options);
  virtual ~Decoder() = default;

  /// Adds or rejects every row of the input. Throws kBadRequest or kTooLarge if the input as a
  /// whole is at fault, and kTypeMismatch if the table is.
  virtual void decode(const Input& input, RowBuilder& rows) = 0;
};

std::unique_ptr<Decoder> make_json_decoder();
std::unique_ptr<Decoder> make_debezium_decoder();
std::unique_ptr<Decoder> make_csv_decoder(const WriteOptions& options);
std::unique_ptr<Decoder> make_text_decoder(const WriteOptions& options);
std::unique_ptr<Decoder> make_logfmt_decoder(const WriteOptions& options);
std::unique_ptr<Decoder> make_protobuf_decoder(const WriteOptions& options);

}  // namespace hermod::ingest
