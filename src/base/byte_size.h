#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hermod {

/// `512MB`, `1.5 GiB`, `2g` or a count of bytes. KB, MB, GB and TB are powers of 1000; KiB and a
/// lone letter are powers of 1024.
std::optional<std::uint64_t> parse_byte_size(std::string_view text);

/// For people, in powers of 1000: `950 B`, `1.5 MB`, `512 MB`.
std::string format_byte_size(std::uint64_t bytes);

}  // namespace hermod
