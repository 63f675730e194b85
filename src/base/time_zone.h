#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace hermod {

/// The rules by which one place's clocks differ from UTC. Cheap to copy. Any thread may call.
class TimeZone {
 public:
  /// UTC. The machine's own zone is never used.
  TimeZone() = default;
  /// `Europe/Berlin`, `UTC` or `+05:30`. Throws kInvalidValue for any other name.
  static TimeZone named(std::string_view name);

  bool is_utc() const { return rules_ == nullptr; }
  /// The seconds by which local clocks are ahead of UTC at that instant.
  int offset_at(Timestamp time) const;
  CivilTime civil_of(Timestamp time) const;
  /// A local time that is skipped or repeated is read by the offset before the change. Nothing if
  /// a Timestamp cannot hold it.
  std::optional<Timestamp> timestamp_of(const CivilTime& local) const;
  /// The offset that has this abbreviation, such as `CEST`, at that local time.
  std::optional<int> offset_called(std::string_view abbreviation, const CivilTime& local) const;

 private:
  struct Rules;

  std::shared_ptr<const Rules> rules_;
};

}  // namespace hermod
