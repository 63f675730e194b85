#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

namespace hermod::query {

// SQL counts a string in characters, which are UTF-8 code points.

inline bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

inline std::size_t character_count(std::string_view text) {
  std::size_t count = 0;
  for (const char byte : text) {
    count += continues_character(byte) ? 0 : 1;
  }
  return count;
}

/// The size in bytes of the first `count` characters, or of all if there are fewer.
inline std::size_t bytes_of_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    for (++end; end < text.size() && continues_character(text[end]); ++end) {
    }
  }
  return end;
}

/// Removes the first character and returns it.
inline std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, bytes_of_characters(text, 1));
  text.remove_prefix(character.size());
  return character;
}

/// Like string_view::find, in linear time whatever the text.
inline std::size_t find_piece(std::string_view text, std::string_view piece) {
  if (piece.empty() || text.empty()) {
    return piece.empty() ? 0 : std::string_view::npos;
  }
  const void* found = memmem(text.data(), text.size(), piece.data(), piece.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

}  // namespace hermod::query
