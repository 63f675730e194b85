#include "index/search/words.h"

#include <absl/strings/ascii.h>
#include <hwy/highway.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "base/letter_case.h"
#include "base/ordered_key.h"

namespace hermod::index {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

enum class Role { kSeparator, kLetter, kWord };

constexpr std::array<KeyRange, 12> kUnspacedBlocks = {{
    {0x0e00, 0x0eff},    // Thai and Lao
    {0x1000, 0x109f},    // Myanmar
    {0x1100, 0x11ff},    // Hangul jamo
    {0x1780, 0x17ff},    // Khmer
    {0x3005, 0x30ff},    // ideographic marks and kana
    {0x3100, 0x31ff},    // bopomofo and more jamo and kana
    {0x3400, 0x9fff},    // unified ideographs
    {0xac00, 0xd7ff},    // Hangul syllables
    {0xf900, 0xfaff},    // compatibility ideographs
    {0xff66, 0xffdc},    // half-width kana and jamo
    {0x1b000, 0x1b16f},  // old kana
    {0x20000, 0x3ffff},  // rare ideographs
}};

/// They count as marks, but choose a glyph, mostly an emoji's.
constexpr std::array<KeyRange, 2> kVariationSelectors = {{{0xfe00, 0xfe0f}, {0xe0100, 0xe01ef}}};

bool lies_in(std::span<const KeyRange> blocks, utf8proc_int32_t character) {
  return std::ranges::any_of(blocks, [&](KeyRange block) { return block.contains(character); });
}

Role role_of(utf8proc_int32_t character) {
  const utf8proc_category_t category = utf8proc_category(character);
  const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
  const bool is_digit = category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
  const bool is_mark = (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC) &&
                       !lies_in(kVariationSelectors, character);
  if (!is_letter && !is_digit && !is_mark) {
    return Role::kSeparator;
  }
  return lies_in(kUnspacedBlocks, character) ? Role::kWord : Role::kLetter;
}

struct Character {
  Role role;
  std::size_t length;
};

Character first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  if (bytes[0] < 0x80) {
    return {absl::ascii_isalnum(bytes[0]) ? Role::kLetter : Role::kSeparator, 1};
  }
  utf8proc_int32_t character = 0;
  const auto length = utf8proc_iterate(bytes, std::ssize(text), &character);
  if (length <= 0) {
    return {Role::kSeparator, 1};
  }
  return {role_of(character), static_cast<std::size_t>(length)};
}

/// A bit for each of 64 bytes.
struct ByteKinds {
  std::uint64_t letters = 0;
  std::uint64_t beyond_ascii = 0;
};

HWY_ATTR ByteKinds classify(const char* text) {
  const hn::CappedTag<std::int8_t, 16> tag;
  const auto between = [&](auto bytes, char first, char last) HWY_ATTR {
    return hn::And(hn::Gt(bytes, hn::Set(tag, first - 1)), hn::Lt(bytes, hn::Set(tag, last + 1)));
  };
  const auto bits_of = [&](auto mask) HWY_ATTR {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  };
  ByteKinds kinds;
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(text) + offset);
    const auto small = hn::Or(bytes, hn::Set(tag, 0x20));
    kinds.letters |= bits_of(hn::Or(between(small, 'a', 'z'), between(bytes, '0', '9'))) << offset;
    kinds.beyond_ascii |= bits_of(hn::Lt(bytes, hn::Zero(tag))) << offset;
  }
  return kinds;
}

}  // namespace

void split_words(std::string_view text, Buffer<std::string_view>& words) {
  bool inside_word = false;
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.role == Role::kLetter && inside_word) {
      words.back() = {words.back().data(), words.back().size() + next.length};
    } else if (next.role != Role::kSeparator) {
      words.push_back(text.substr(0, next.length));
    }
    inside_word = next.role == Role::kLetter;
    text.remove_prefix(next.length);
  }
}

void split_padded_words(std::string_view text, Buffer<std::string_view>& words) {
  constexpr std::size_t kWindow = 64;
  const std::size_t words_before = words.size();
  for (std::size_t offset = 0; offset < text.size();) {
    const char* window = text.data() + offset;
    const std::size_t length = std::min(kWindow, text.size() - offset);
    const std::uint64_t inside = ~std::uint64_t{0} >> (kWindow - length);
    const ByteKinds kinds = classify(window);
    if ((kinds.beyond_ascii & inside) != 0) {
      words.resize(words_before);
      split_words(text, words);
      return;
    }
    const std::uint64_t letters = kinds.letters & inside;
    std::uint64_t firsts = letters & ~(letters << 1);
    std::uint64_t lasts = letters & ~(letters >> 1);
    if ((letters & 1) != 0 && words.size() > words_before && words.back().end() == window) {
      // The word began in the window before.
      words.back() = {words.back().data(), window + std::countr_zero(lasts) + 1};
      firsts &= firsts - 1;
      lasts &= lasts - 1;
    }
    std::string_view* next = words.extend(std::popcount(firsts));
    for (; firsts != 0; firsts &= firsts - 1, lasts &= lasts - 1) {
      *next++ = {window + std::countr_zero(firsts), window + std::countr_zero(lasts) + 1};
    }
    offset += length;
  }
}

bool is_plain_term(std::string_view word) {
  const auto is_plain = [](char byte) {
    return static_cast<std::uint8_t>(byte) < 0x80 && (byte < 'A' || byte > 'Z');
  };
  return std::all_of(word.begin(), word.end(), is_plain) || folded(word) == word;
}

std::string term_of(std::string_view word) {
  std::string term = folded(word);
  if (term != word) {
    term.push_back('\0');
    term.append(word);
  }
  return term;
}

}  // namespace hermod::index
