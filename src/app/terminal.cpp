#include "app/terminal.h"

#include <sys/ioctl.h>
#include <utf8proc.h>

#include <algorithm>

namespace hermod::app {

std::optional<std::size_t> terminal_width(int descriptor) {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t bytes =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &letter);
    width += bytes > 0 ? utf8proc_charwidth(letter) : 1;
    text.remove_prefix(std::max<utf8proc_ssize_t>(bytes, 1));
  }
  return width;
}

}  // namespace hermod::app
