#pragma once

#include <fmt/core.h>

/// The process's log: one line a call, on standard error. Any thread may call.
namespace hermod::log {

enum class Level { kInfo, kWarning, kError };

/// Control characters in the message are escaped, so that users' text cannot forge a line.
void write(Level level, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
void info(fmt::format_string<const Args&...> format, const Args&... arguments) {
  write(Level::kInfo, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
void warn(fmt::format_string<const Args&...> format, const Args&... arguments) {
  write(Level::kWarning, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
void error(fmt::format_string<const Args&...> format, const Args&... arguments) {
  write(Level::kError, format, fmt::make_format_args(arguments...));
}

}  // namespace hermod::log
