#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hermod::index {

// A word is a run of Unicode letters, their marks, and digits. In a script that is written without
// spaces, such as Chinese or Thai, each character is a word of its own.

/// Appends the words of the text, as they are spelled there.
void split_words(std::string_view text, Buffer<std::string_view>& words);
/// The same, several times faster, for text that is followed by kBufferPadding readable bytes.
void split_padded_words(std::string_view text, Buffer<std::string_view>& words);

// The index keeps each spelling of a word as a term of its own: the folded word, then, if the
// spelling differs, a zero byte and the spelling. So the spellings of a word are neighbours, and
// LIKE, which minds case, can be answered from the terms too.

/// Whether the word is its own term.
bool is_plain_term(std::string_view word);
std::string term_of(std::string_view word);

inline std::string_view folded_part(std::string_view term) {
  return term.substr(0, term.find('\0'));
}
inline std::string_view spelled_part(std::string_view term) {
  return term.substr(term.find('\0') + 1);
}

}  // namespace hermod::index
