#include "ingest/write_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "ingest/format/transcoder.h"
#include "ingest/otlp/logs.h"

namespace hermod::ingest {
namespace {

constexpr auto kHelp = std::to_array<OptionHelp>({
    {"format", "json, csv, text, logfmt, debezium, protobuf or otlp"},
    {"encoding", "the input's, when it is not UTF-8, such as windows-1252 or utf-16"},
    {"time", "the time field of a new table"},
    {"time_format", "a strptime format, such as %d/%m/%Y %H:%M"},
    {"timezone", "the zone of times that name none, such as Europe/Berlin"},
    {"null", "csv, logfmt, pattern: the words that mean NULL, between commas, such as NA,-"},
    {"separator", "csv: the character between cells, or tab"},
    {"decimal", "csv: the decimal mark, . or ,"},
    {"header", "csv: the line that names the columns"},
    {"columns", "csv: the names of the columns, between commas, when there is no header"},
    {"pattern", "text: combined, syslog, or a regular expression with named groups"},
    {"multiline",
     "text: true keeps stack traces in one row; or a regular expression for a row's start"},
    {"schema", "protobuf: the .proto text"},
    {"message", "protobuf: the name of the message type"},
    {"origin", "where the rows come from, for _rejects"},
    {"first_line", "the number by which errors call the first line"},
    {"wait", "visible answers once queries see the rows; synced, once they are durable"},
});

/// In the order of Format.
constexpr auto kFormatNames =
    std::to_array<const char*>({"json", "csv", "text", "logfmt", "debezium", "protobuf", "otlp"});

/// The options that are kept as written.
constexpr auto kTextOptions = std::to_array<std::pair<const char*, std::string WriteOptions::*>>({
    {"encoding", &WriteOptions::encoding},
    {"time", &WriteOptions::time},
    {"time_format", &WriteOptions::time_format},
    {"timezone", &WriteOptions::timezone},
    {"null", &WriteOptions::null},
    {"columns", &WriteOptions::columns},
    {"pattern", &WriteOptions::pattern},
    {"multiline", &WriteOptions::multiline},
    {"schema", &WriteOptions::schema},
    {"message", &WriteOptions::message},
    {"origin", &WriteOptions::origin},
});

[[noreturn]] void refuse(std::string_view name, std::string_view value, std::string_view wanted) {
  fail(ErrorCode::kBadRequest, "the option {} must be {}, not {}", name, wanted,
       quoted_excerpt(value));
}

Format parse_format(const std::string& value) {
  const std::string name = absl::AsciiStrToLower(value);
  if (name == "ndjson" || name == "jsonl") {
    return Format::kJson;
  }
  if (name == "tsv") {
    return Format::kCsv;
  }
  const auto* found = std::find(kFormatNames.begin(), kFormatNames.end(), name);
  if (found == kFormatNames.end()) {
    refuse("format", value, "one of " + absl::StrJoin(kFormatNames, ", "));
  }
  return static_cast<Format>(found - kFormatNames.begin());
}

char parse_separator(const std::string& value) {
  if (value == "tab" || value == "\\t") {
    return '\t';
  }
  if (value.size() != 1 || value[0] <= 0 || value.find_first_of("\"\r\n") == 0) {
    refuse("separator", value, "one ASCII character other than a quote, or tab");
  }
  return value[0];
}

std::uint64_t parse_line(const std::string& name, const std::string& value) {
  const std::optional<std::int64_t> line = parse_bigint(value);
  if (!line || *line < 1) {
    refuse(name, value, "a line number from 1");
  }
  return *line;
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  std::vector<std::string> known;
  for (const OptionHelp& option : kHelp) {
    known.emplace_back(option.name);
  }
  fail(ErrorCode::kBadRequest, "unknown option {}{}", quoted_excerpt(name),
       suggestion_for(name, known));
}

void set_option(WriteOptions& options, const std::string& name, const std::string& value) {
  for (const auto& [known, member] : kTextOptions) {
    if (name == known) {
      options.*member = value;
      return;
    }
  }
  if (name == "format") {
    options.format = parse_format(value);
  } else if (name == "separator") {
    options.separator = parse_separator(value);
  } else if (name == "decimal") {
    if (value != "." && value != ",") {
      refuse(name, value, "a point or a comma");
    }
    options.decimal = value[0];
  } else if (name == "header") {
    options.header = parse_line(name, value);
  } else if (name == "first_line") {
    options.first_line = parse_line(name, value);
  } else if (name == "wait") {
    if (value != "visible" && value != "synced") {
      refuse(name, value, "visible or synced");
    }
    options.wait_until_visible = value == "visible";
  } else {
    refuse_unknown(name);
  }
}

/// The options that belong to one format choose it, or must agree with the one that was named.
void settle_format(WriteOptions& options, bool is_named) {
  const auto require = [&](Format format, std::string_view names) {
    if (std::exchange(is_named, true) && options.format != format) {
      fail(ErrorCode::kBadRequest, "the options {} need format={}", names,
           kFormatNames[static_cast<std::size_t>(format)]);
    }
    options.format = format;
  };
  if (!options.pattern.empty() || !options.multiline.empty()) {
    require(Format::kText, "pattern and multiline");
  }
  if (options.separator != 0 || options.decimal != 0 || options.header != 0 ||
      !options.columns.empty()) {
    require(Format::kCsv, "separator, decimal, header and columns");
  }
  if (!options.schema.empty() || !options.message.empty()) {
    require(Format::kProtobuf, "schema and message");
  }
}

}  // namespace

WriteOptions WriteOptions::parse(const Settings& settings, Format default_format) {
  WriteOptions options{.format = default_format};
  bool names_format = false;
  for (const auto& [name, value] : settings) {
    set_option(options, name, value);
    names_format |= name == "format";
  }
  if (options.multiline == "false") {
    options.multiline.clear();
  }
  settle_format(options, names_format);
  if (options.format == Format::kOtlp && options.time.empty()) {
    options.time = otlp::kTimeField;
  }
  return options;
}

Settings WriteOptions::to_settings() const {
  Settings settings;
  if (format != Format::kJson) {
    settings.emplace_back("format", kFormatNames[static_cast<std::size_t>(format)]);
  }
  for (const auto& [name, member] : kTextOptions) {
    if (!(this->*member).empty()) {
      settings.emplace_back(name, this->*member);
    }
  }
  if (separator != 0) {
    settings.emplace_back("separator", std::string(1, separator));
  }
  if (decimal != 0) {
    settings.emplace_back("decimal", std::string(1, decimal));
  }
  if (header != 0) {
    settings.emplace_back("header", std::to_string(header));
  }
  if (first_line != 1) {
    settings.emplace_back("first_line", std::to_string(first_line));
  }
  if (wait_until_visible) {
    settings.emplace_back("wait", "visible");
  }
  return settings;
}

std::span<const OptionHelp> write_option_help() {
  return kHelp;
}

Format format_of_file(std::string_view name, std::string_view content_start) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  std::string_view stem = lower;
  if (stem.ends_with(".gz") || stem.ends_with(".zst")) {
    stem = stem.substr(0, stem.rfind('.'));
  }
  // A rotated log: access.log.1 or access.log-20260301.
  stem = stem.substr(0, stem.find_last_not_of("0123456789.-") + 1);
  if (stem.ends_with(".csv") || stem.ends_with(".tsv")) {
    return Format::kCsv;
  }
  if (stem.ends_with("log") || stem.ends_with(".txt")) {
    return without_byte_order_mark(content_start).starts_with("{\"") ? Format::kJson
                                                                     : Format::kText;
  }
  return stem.ends_with(".logfmt") ? Format::kLogfmt : Format::kJson;
}

}  // namespace hermod::ingest
