#pragma once

#include <string>
#include <string_view>

namespace hermod {

/// Appends UTF-8 text with every letter in one case, for comparisons that ignore case: word
/// search and ILIKE. One character always gives one character. Invalid bytes are kept.
void append_folded(std::string_view text, std::string& out);

inline std::string folded(std::string_view text) {
  std::string out;
  append_folded(text, out);
  return out;
}

}  // namespace hermod
