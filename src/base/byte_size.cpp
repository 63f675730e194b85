#include "base/byte_size.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace hermod {
namespace {

constexpr std::string_view kPrefixes = "KMGT";

std::optional<double> bytes_in(std::string_view unit) {
  if (unit.empty() || unit == "B") {
    return 1;
  }
  const std::size_t prefix = kPrefixes.find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (prefix == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "IB")) {
    return std::nullopt;
  }
  return std::pow(rest == "B" ? 1000 : 1024, prefix + 1);
}

}  // namespace

std::optional<std::uint64_t> parse_byte_size(std::string_view text) {
  double count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  std::string unit(end, text.end());
  absl::StripAsciiWhitespace(&unit);
  absl::AsciiStrToUpper(&unit);
  const std::optional<double> unit_bytes = bytes_in(unit);
  if (failure != std::errc() || !unit_bytes) {
    return std::nullopt;
  }
  const double bytes = count * *unit_bytes;
  if (bytes >= 0 && bytes < 0x1p63) {
    return static_cast<std::uint64_t>(bytes);
  }
  return std::nullopt;
}

std::string format_byte_size(std::uint64_t bytes) {
  if (bytes < 1000) {
    return fmt::format("{} B", bytes);
  }
  double count = static_cast<double>(bytes) / 1000;
  std::size_t prefix = 0;
  for (; count >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) {
    count /= 1000;
  }
  return fmt::format("{:.3g} {}B", count, kPrefixes[prefix]);
}

}  // namespace hermod
