#include "app/shell/error_report.h"

#include <algorithm>

#include "app/terminal.h"
#include "base/printable.h"

namespace hermod::app {
namespace {

/// Of a long line, so many bytes are shown before the fault and so many from it on.
constexpr std::size_t kBytesBefore = 50;
constexpr std::size_t kBytesAfter = 25;

std::size_t start_of_letter(std::string_view text, std::size_t offset) {
  while (offset > 0 && (static_cast<unsigned char>(text[offset]) & 0xc0) == 0x80) {
    --offset;
  }
  return offset;
}

std::string shown(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  return printable(spaced);
}

std::string tail_of(std::string_view text) {
  if (text.size() <= kBytesBefore) {
    return shown(text);
  }
  return "..." + shown(text.substr(start_of_letter(text, text.size() - kBytesBefore)));
}

std::string head_of(std::string_view text) {
  if (text.size() <= kBytesAfter) {
    return shown(text);
  }
  return shown(text.substr(0, start_of_letter(text, kBytesAfter))) + "...";
}

}  // namespace

std::string report_error(const Error& error, std::string_view script, std::string_view statement) {
  std::string report = fmt::format("error: {}\n", printable(error.what()));
  if (!error.position() && statement.data() == script.data()) {
    return report;
  }
  const std::size_t fault = static_cast<std::size_t>(statement.data() - script.data()) +
                            std::min(error.position().value_or(0), statement.size());
  const std::string_view before = script.substr(0, fault);
  const std::string_view after = script.substr(fault);
  const std::string lead =
      fmt::format("line {}: {}", 1 + std::count(before.begin(), before.end(), '\n'),
                  tail_of(before.substr(before.rfind('\n') + 1)));
  report += fmt::format("{}{}\n", lead, head_of(after.substr(0, after.find_first_of("\r\n"))));
  if (error.position()) {
    report += std::string(display_width(lead), ' ') + "^\n";
  }
  return report;
}

}  // namespace hermod::app
