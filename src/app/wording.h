#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hermod::app {

/// `1 row`, `12,345 rows`.
std::string count_of(std::uint64_t count, std::string_view noun);

/// `0.42 ms`, `37 ms`, `1.5 s`, `3 min 20 s`.
std::string describe_seconds(double seconds);

}  // namespace hermod::app
