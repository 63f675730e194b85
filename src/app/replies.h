#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "ingest/write.h"

namespace hermod::app {

// The server's JSON replies, as the commands read them. Each gives nothing for any other text.

std::optional<Error> parse_error_reply(std::string_view body);
std::optional<ingest::WriteReply> parse_write_reply(std::string_view body);

/// Throws the error in a failed reply, also if something other than Hermod wrote it.
[[noreturn]] void fail_with_reply(int status, std::string_view body);

}  // namespace hermod::app
