#include "app/wording.h"

#include <fmt/format.h>

#include <cmath>

namespace hermod::app {

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string describe_seconds(double seconds) {
  if (seconds < 1) {
    return fmt::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 2 : 0);
  }
  if (seconds < 60) {
    return fmt::format("{:.1f} s", seconds);
  }
  const long whole = std::lround(seconds);
  return fmt::format("{} min {} s", whole / 60, whole % 60);
}

}  // namespace hermod::app
