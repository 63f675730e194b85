#include "base/letter_case.h"

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include <array>

namespace hermod {

void append_folded(std::string_view text, std::string& out) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto length = bytes[0] < 0x80 ? 0 : utf8proc_iterate(bytes, std::ssize(text), &character);
    if (length <= 0) {
      out.push_back(absl::ascii_tolower(bytes[0]));
      text.remove_prefix(1);
      continue;
    }
    // Going through the capital joins the letters that have two small forms, such as sigma.
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto small = utf8proc_tolower(utf8proc_toupper(character));
    out.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(small, encoded.data()));
    text.remove_prefix(length);
  }
}

}  // namespace hermod
