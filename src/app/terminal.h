#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace hermod::app {

/// In columns. Nothing if the descriptor is not a terminal.
std::optional<std::size_t> terminal_width(int descriptor);

/// The columns that UTF-8 text with no control characters takes on a terminal.
std::size_t display_width(std::string_view text);

}  // namespace hermod::app
