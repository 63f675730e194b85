#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

/// The process's log: one line a call, on standard error. Any thread may call.
namespace hermod::log {

enum class Level { kInfo, kWarning, kError };

/// `time level message name=value`, or an object with those fields.
enum class Format { kText, kJson };

struct Field {
  std::string_view name;
  /// An empty string is left out.
  std::variant<std::string_view, std::uint64_t> value;
};

void set_format(Format format);

/// Control characters are escaped, so that users' text cannot forge a line.
void event(Level level, std::string_view message, std::initializer_list<Field> fields);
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
