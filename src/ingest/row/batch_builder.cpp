#include "ingest/row/batch_builder.h"

#include "ingest/row/schema_growth.h"

namespace hermod::ingest {

BatchBuilder::BatchBuilder(const WriteOptions& options)
    : time_field_(options.time),
      times_(options.time_format,
             options.timezone.empty() ? TimeZone() : TimeZone::named(options.timezone)) {}

DecodedBatch BatchBuilder::build(const SchemaPtr& schema, Timestamp now, std::size_t input_bytes,
                                 const Feed& feed) const {
  std::vector<std::string> warnings;
  // Each further pass follows a new or widened column, of which there can be only so many.
  for (SchemaPtr grown = schema;;) {
    const SchemaPtr current = grown;
    RowBuilder rows(*current, Converter(times_, now), input_bytes);
    rows.begin_message(0, now);
    feed(rows);
    SchemaGrowth growth = grow_schema(rows, time_field_);
    warnings.insert(warnings.end(), growth.warnings.begin(), growth.warnings.end());
    if (growth.schema != nullptr) {
      grown = std::move(growth.schema);
    }
    if (growth.moves_values) {
      continue;
    }
    for (std::string& warning : warnings) {
      rows.warn(std::move(warning));
    }
    DecodedBatch batch = std::move(rows).finish();
    batch.write.decoded_against = schema;
    batch.write.schema = grown == schema ? nullptr : grown;
    batch.write.arrival_time = now;
    return batch;
  }
}

void attach_rejects(DecodedBatch& batch,
                    const std::function<std::string(std::uint32_t, std::uint64_t)>& origin_of) {
  for (Rejection& rejection : batch.rejections.entries()) {
    batch.write.rejects.push_back({.origin = origin_of(rejection.message, rejection.line),
                                   .reason = rejection.reason,
                                   .raw = std::move(rejection.raw),
                                   .row_count = rejection.row_count});
  }
  batch.write.describe_row = [&batch, origin_of](std::uint32_t row) {
    const RowOrigin& origin = batch.origins[row];
    return table::Reject{.origin = origin_of(origin.message, origin.line),
                         .raw = escape_invalid_utf8(origin.text)};
  };
}

}  // namespace hermod::ingest
