#include <string>

#include "base/time_format.h"
#include "base/time_parser.h"
#include "base/time_unit.h"
#include "fuzzer.h"

namespace hermod::fuzz {
namespace {

void check_reads_back(ParsedTime parsed) {
  HERMOD_CHECK(!parsed.ok() || parse_time(format_time(parsed.time)).time == parsed.time);
}

}  // namespace

/// A time or an interval, then perhaps a bar and a format.
void fuzz(std::string_view input) {
  static const TimeZone zone = TimeZone::named("Europe/Berlin");
  const std::string_view text = input.substr(0, input.find('|'));
  const std::string_view format = input.substr(std::min(text.size() + 1, input.size()));

  // With a space before it, the usual spelling misses its shortcut.
  const ParsedTime parsed = TimeParser().parse(text);
  const ParsedTime plainly = TimeParser().parse(" " + std::string(text));
  HERMOD_CHECK(parsed.status == plainly.status && parsed.time == plainly.time);
  check_reads_back(parsed);
  check_reads_back(parse_yearless_time(text, 0, zone));
  if (const std::optional<Interval> interval = Interval::parse(text)) {
    HERMOD_CHECK(Interval::parse(interval->to_string()) == interval);
    add_interval(0, *interval);
  }
  check_reads_back(TimeParser(std::string(format), zone).parse(text));
  std::string written;
  append_time_as(parsed.time, format, zone, written);
}

}  // namespace hermod::fuzz
