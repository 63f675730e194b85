#pragma once

#include <string_view>

namespace hermod::table {

/// Throws kBadRequest unless the name is safe as that of a file, here and in storage. `owner` is
/// such as "a backup".
void check_plain_name(std::string_view owner, std::string_view name);

}  // namespace hermod::table
