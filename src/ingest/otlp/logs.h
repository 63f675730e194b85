#pragma once

#include <string_view>

#include "base/buffer.h"

namespace hermod::ingest::otlp {

enum class Encoding { kProtobuf, kJson };

/// The column that a row's time goes to.
inline constexpr std::string_view kTimeField = "timestamp";

/// For a request that comes with no content type.
Encoding encoding_of(std::string_view request);

/// Appends the log records of an ExportLogsServiceRequest as JSON, a row a line, each with its
/// resource and scope. Throws kBadRequest for anything else, and kTooLarge once the rows pass
/// kMaxBodyBytes; some of them may then have been appended.
void append_rows(std::string_view request, Encoding encoding, Bytes& out);

}  // namespace hermod::ingest::otlp
