#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hermod::ingest {

/// Names and values, as a query string, a command line or CREATE SOURCE gives them.
using Settings = std::vector<std::pair<std::string, std::string>>;

enum class Format : std::uint8_t { kJson, kCsv, kText, kLogfmt, kDebezium, kProtobuf, kOtlp };

/// How to read a body or a Kafka message. Empty strings and zeros mean "not given".
struct WriteOptions {
  /// Throws kBadRequest for a bad value, or an unknown name with the nearest known one. With no
  /// `format`, an option such as `pattern` implies its own.
  static WriteOptions parse(const Settings& settings, Format default_format = Format::kJson);
  /// What differs from the defaults, in the form that `parse` reads.
  Settings to_settings() const;

  Format format = Format::kJson;
  std::string encoding;

  std::string time;
  std::string time_format;
  std::string timezone;

  /// CSV, logfmt and patterns: the words that mean NULL, between commas.
  std::string null;

  /// CSV.
  char separator = 0;
  char decimal = 0;
  /// The header's line in the body, from 1.
  std::uint64_t header = 0;
  /// In place of a header: names between commas.
  std::string columns;

  /// Text.
  std::string pattern;
  std::string multiline;

  /// Protobuf.
  std::string schema;
  std::string message;

  /// Where the body comes from, for errors and `_rejects`.
  std::string origin;
  std::uint64_t first_line = 1;

  bool wait_until_visible = false;
};

struct OptionHelp {
  std::string_view name;
  std::string_view meaning;
};

/// Every option that `WriteOptions::parse` knows, for `--help`.
std::span<const OptionHelp> write_option_help();

/// The format that a name such as "day.tsv.gz" suggests. JSON if it suggests none, and for a log
/// whose content starts like a JSON object.
Format format_of_file(std::string_view name, std::string_view content_start = {});

}  // namespace hermod::ingest
