#include "app/load/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "app/terminal.h"
#include "app/wording.h"
#include "base/byte_size.h"

namespace hermod::app {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr std::string_view kEraseLine = "\r\x1b[K";
/// The bar gets what the figures leave, within these bounds.
constexpr std::size_t kFiguresWidth = 62;
constexpr std::size_t kMaxBarWidth = 40;

}  // namespace

double ProgressBar::elapsed_seconds() const {
  return std::chrono::duration<double>(Clock::now() - started_).count();
}

void ProgressBar::advance(std::uint64_t more_bytes, std::uint64_t rows) {
  bytes_ += more_bytes;
  if (Clock::now() - redrawn_ < kRedrawInterval) {
    return;
  }
  redrawn_ = Clock::now();
  const std::optional<std::size_t> width = terminal_width(STDERR_FILENO);
  if (!width || bytes_ == 0) {
    return;
  }
  const double seconds = elapsed_seconds();
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(bytes_) / seconds);
  std::string line = fmt::format("{}  {}/s", count_of(rows, "row"), format_byte_size(rate));
  if (total_bytes_) {
    const double done =
        static_cast<double>(bytes_) / static_cast<double>(std::max(*total_bytes_, bytes_));
    const std::size_t cells = std::min(kMaxBarWidth, *width - std::min(*width, kFiguresWidth));
    const std::string filled(static_cast<std::size_t>(done * static_cast<double>(cells)), '=');
    const double left = std::max(1.0, seconds / done - seconds);
    line = fmt::format("[{:{}}] {:3.0f}%  {}  {} left", filled, cells, std::floor(done * 100), line,
                       describe_seconds(left));
  }
  fmt::print(stderr, "{}{}", kEraseLine, line.substr(0, *width - 1));
  shown_ = true;
}

void ProgressBar::erase() {
  if (shown_) {
    fmt::print(stderr, "{}", kEraseLine);
  }
}

}  // namespace hermod::app
