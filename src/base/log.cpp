#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <atomic>
#include <memory>
#include <string>

#include "base/conversion.h"
#include "base/printable.h"

namespace hermod::log {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v";
constexpr const char* kJsonPattern =
    R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})";

spdlog::logger& logger() {
  // Never destroyed: threads may log while the process exits.
  static const auto* const instance = [] {
    const std::shared_ptr<spdlog::logger> made = spdlog::stderr_color_mt("hermod");
    made->set_pattern(kTextPattern, spdlog::pattern_time_type::utc);
    return new std::shared_ptr<spdlog::logger>(made);
  }();
  return **instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::kInfo:
      return spdlog::level::info;
    case Level::kWarning:
      return spdlog::level::warn;
    case Level::kError:
      break;
  }
  return spdlog::level::err;
}

std::atomic<Format> chosen_format = Format::kText;

}  // namespace

void set_format(Format format) {
  chosen_format = format;
  logger().set_pattern(format == Format::kJson ? kJsonPattern : kTextPattern,
                       spdlog::pattern_time_type::utc);
}

void event(Level level, std::string_view message, std::initializer_list<Field> fields) {
  const bool is_json = chosen_format == Format::kJson;
  std::string line;
  if (is_json) {
    append_json_string(message, line);
  } else {
    line = message;
  }
  for (const Field& field : fields) {
    const auto* text = std::get_if<std::string_view>(&field.value);
    if (text != nullptr && text->empty()) {
      continue;
    }
    line += is_json ? fmt::format(R"(,"{}":)", field.name) : fmt::format(" {}=", field.name);
    if (text != nullptr) {
      append_json_string(*text, line);
    } else {
      line += std::to_string(std::get<std::uint64_t>(field.value));
    }
  }
  if (!is_json) {
    line = printable(line);
  }
  logger().log(to_spdlog(level), spdlog::string_view_t(line));
}

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  event(level, fmt::vformat(format, arguments), {});
}

}  // namespace hermod::log
