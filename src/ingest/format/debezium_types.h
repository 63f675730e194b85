#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "ingest/format/json_parser.h"

namespace hermod::ingest {

/// Debezium writes a date as a count of days, a time as a count of some unit, and a decimal as the
/// Base64 of an integer. Only the schema in an event's envelope tells which is which.
class DebeziumTypes {
 public:
  /// `schema` is empty for an event with no envelope. Cheap if it is the last one again.
  void follow(std::string_view schema);
  /// Gives the row's values their plain spelling.
  JsonProblem respell(RowBuilder& rows) const;

 private:
  struct Encoding {
    /// In nanoseconds; zero for a decimal.
    std::int64_t time_unit = 0;
    /// The digits after a decimal's point.
    std::int64_t scale = 0;
  };

  static JsonProblem respell(const Encoding& encoding, RowBuilder::Entry& entry, RowBuilder& rows);

  std::string schema_;
  absl::flat_hash_map<std::string, Encoding> encodings_;
};

}  // namespace hermod::ingest
