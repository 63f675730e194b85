#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/encoding.h"

namespace hermod::query {

// SQL counts a string in characters, which are UTF-8 code points.

inline bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

inline std::size_t character_count(std::string_view text) {
  constexpr std::uint64_t kTopBits = 0x8080808080808080;
  const auto continuations = [](std::uint64_t bytes) {
    return std::popcount(bytes & ~(bytes << 1) & kTopBits);
  };
  if (text.size() < 8) {
    return text.size() - std::ranges::count_if(text, continues_character);
  }
  std::size_t count = text.size();
  std::size_t done = 0;
  for (; done + 8 < text.size(); done += 8) {
    count -= continuations(load<std::uint64_t>(&text[done]));
  }
  const auto last = load<std::uint64_t>(&text[text.size() - 8]);
  return count - continuations(last >> 8 * (done + 8 - text.size()));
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

}  // namespace hermod::query
