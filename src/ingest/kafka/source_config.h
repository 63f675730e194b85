#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// The settings of CREATE SOURCE, sorted by whom they are for.
struct SourceConfig {
  /// Throws kBadRequest for a missing, unknown or bad setting.
  static SourceConfig parse(const Settings& settings);

  /// The text, with the values of secret settings blanked.
  std::string without_secrets(std::string text) const;

  std::string brokers;
  std::string topic;
  /// Where a new source begins. With neither, at the earliest message.
  bool starts_at_latest = false;
  std::optional<Timestamp> start_time;
  WriteOptions write;
  /// For librdkafka.
  Settings client;
};

}  // namespace hermod::ingest
