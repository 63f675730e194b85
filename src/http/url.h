#pragma once

#include <string>
#include <string_view>

#include "http/message_reader.h"

namespace hermod::http {

/// Leaves letters, digits and `-._~`, so the result is safe in a path or a query string.
std::string percent_encode(std::string_view text);
/// A `%` that starts no escape stands for itself, as it does in browsers.
std::string percent_decode(std::string_view text);

/// From `a=1&b=two+words`. Takes what people type for curl: nothing but `&`, `+` and `%` needs an
/// escape.
Fields parse_query_string(std::string_view query);
/// `path` and its query string, if there are options.
std::string make_target(std::string_view path, const Fields& options);

}  // namespace hermod::http
