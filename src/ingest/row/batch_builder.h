#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "base/time_parser.h"
#include "ingest/row/row_builder.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// Makes batches under one set of options. Any thread may call.
class BatchBuilder {
 public:
  /// Gives a builder every row of the batch. It may be called several times.
  using Feed = std::function<void(RowBuilder&)>;

  /// Throws for a bad `time_format` or `timezone`.
  explicit BatchBuilder(const WriteOptions& options = {});

  /// The rows, with the schema grown to hold them. Those with no time get `now`.
  DecodedBatch build(const SchemaPtr& schema, Timestamp now, std::size_t input_bytes,
                     const Feed& feed) const;

 private:
  std::string time_field_;
  TimeParser times_;
};

/// Has the batch's rejections, and any rows that the table refuses, written to `_rejects` with it.
/// The batch must stay where it is until it is written.
void attach_rejects(
    DecodedBatch& batch,
    const std::function<std::string(std::uint32_t message, std::uint64_t line)>& origin_of);

}  // namespace hermod::ingest
