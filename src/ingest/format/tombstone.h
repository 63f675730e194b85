#pragma once

#include <string_view>

#include "ingest/row/row_builder.h"

namespace hermod::ingest {

/// Deletes the row that a Kafka message's key names, from a table with a primary key. The key is a
/// JSON object of the key's columns, with or without Kafka Connect's envelope, or the bare value of
/// a one-column key. It is followed by kBufferPadding readable bytes.
void add_tombstone(std::string_view key, RowBuilder& rows);

}  // namespace hermod::ingest
