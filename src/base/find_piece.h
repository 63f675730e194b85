#pragma once

#include <cstddef>
#include <string_view>

namespace hermod {

/// Like string_view::find, but quick on short texts and in linear time on any.
std::size_t find_piece(std::string_view text, std::string_view piece);

}  // namespace hermod
