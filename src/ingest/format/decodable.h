#pragma once

#include <string_view>

#include "base/buffer.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// Whether a decoder can read such input as it is.
bool is_decodable(const WriteOptions& options);

/// Appends a body or a message as its decoder needs it: text in UTF-8, and OTLP as rows of JSON.
/// Throws kBadRequest or kTooLarge, perhaps after appending a part.
void append_decodable(std::string_view input, const WriteOptions& options, Bytes& out);

}  // namespace hermod::ingest
