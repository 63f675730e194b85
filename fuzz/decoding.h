#pragma once

#include <memory>
#include <string_view>

#include "base/error.h"
#include "ingest/format/decoder.h"
#include "ingest/format/transcoder.h"
#include "ingest/row/batch_builder.h"

namespace hermod::fuzz {

inline void check_column(const DocColumn& column, std::uint32_t row_count) {
  for (std::size_t index = 0; index < column.size(); ++index) {
    HERMOD_CHECK(column.row_of(index) < row_count);
    HERMOD_CHECK(index == 0 || column.row_of(index - 1) < column.row_of(index));
    HERMOD_CHECK(!is_string(column.type) || ingest::is_utf8(column.string_at(index)));
  }
}

/// Makes a table of the input's first half, and then writes all of the input to that.
inline void decode_into_a_table(ingest::Decoder& decoder, std::string_view input) {
  SchemaPtr schema = std::make_shared<Schema>();
  for (const std::string_view part : {input.substr(0, input.size() / 2), input}) {
    const Bytes body(part);
    const auto feed = [&](ingest::RowBuilder& rows) { decoder.decode({view_of(body)}, rows); };
    const table::Write write = ingest::BatchBuilder().build(schema, 0, body.size(), feed).write;
    schema = write.schema != nullptr ? write.schema : schema;
    for (const DocColumn& column : write.rows.columns) {
      HERMOD_CHECK(column.type == schema->type_of(column.id));
      HERMOD_CHECK(ingest::is_utf8(schema->column(column.id).name));
      check_column(column, write.rows.row_count);
    }
  }
}

}  // namespace hermod::fuzz
