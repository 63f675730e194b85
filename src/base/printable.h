#pragma once

#include <string>
#include <string_view>

namespace hermod {

/// `text` on one line, with its control characters spelled out (`\n`, `\x1b`) so that a terminal
/// shows them and does not obey them.
std::string printable(std::string_view text);

}  // namespace hermod
