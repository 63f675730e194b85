#include "ingest/format/line_pattern.h"

#include <re2/re2.h>

#include <array>
#include <optional>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"

namespace hermod::ingest {
namespace {

using Kind = Scalar::Kind;

/// Indented lines, and the unindented ones of Java's and Python's traces.
constexpr const char* kTraceLine =
    R"(\s|Caused by:|Traceback \(|During handling of|The above exception|)"
    R"((?:[\w$]+\.)*[\w$]*(?:Exception|Error|Throwable)(?::|$))";

/// RFC 5424; then RFC 3164, and the files that syslog daemons write.
constexpr const char* kNewSyslog =
    R"(^<(?P<priority>\d{1,3})>1 (?P<ts>\S+) (?P<host>\S+) (?P<app>\S+) (?P<pid>\S+) )"
    R"((?P<msgid>\S+) (?P<data>-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])+)(?: \x{feff}?(?P<message>.*))?$)";
constexpr const char* kOldSyslog =
    R"(^(?:<(?P<priority>\d{1,3})>)?(?P<ts>[A-Z][a-z]{2} +\d+ [\d:.]{8,}|\d{4}-\d\d-\d\dT\S+) )"
    R"((?P<host>\S+) (?:(?P<app>[^\s:\[]+)(?:\[(?P<pid>[^\]\s]+)\])?: ?)?(?P<message>.*)$)";

std::unique_ptr<RE2> compile(std::string_view option, const std::string& pattern) {
  auto compiled = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    fail(ErrorCode::kBadRequest, "the option {} is not a regular expression: {}", option,
         compiled->error());
  }
  return compiled;
}

/// Most dialects name a group as `(?<name>`, and RE2 only as `(?P<name>`.
std::string with_python_groups(std::string pattern) {
  static const RE2 group(R"(((?:^|[^\\])(?:\\\\)*\(\?)(<\w+>))");
  while (RE2::Replace(&pattern, group, R"(\1P\2)")) {
  }
  return pattern;
}

class RegexPattern final : public LinePattern {
 public:
  explicit RegexPattern(const std::string& pattern)
      : regex_(compile("pattern", with_python_groups(pattern))),
        groups_(regex_->NumberOfCapturingGroups() + 1) {
    if (regex_->CapturingGroupNames().empty()) {
      const std::array<std::string, 2> known = {"combined", "syslog"};
      fail(ErrorCode::kBadRequest,
           "the pattern must be combined, syslog, or have named groups such as (?P<level>\\w+){}",
           suggestion_for(pattern, known));
    }
  }

  bool match(std::string_view line, std::vector<Capture>& captures) override {
    captures.clear();
    if (!regex_->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups_.data(),
                       static_cast<int>(groups_.size()))) {
      return false;
    }
    for (const auto& [index, name] : regex_->CapturingGroupNames()) {
      const std::string_view text(groups_[index].data(), groups_[index].size());
      if (!text.empty()) {
        captures.push_back({name, {name == kMessageField ? Kind::kString : Kind::kCell, text}});
      }
    }
    return true;
  }

 private:
  std::unique_ptr<RE2> regex_;
  std::vector<re2::StringPiece> groups_;
};

class SyslogPattern final : public LinePattern {
 public:
  bool match(std::string_view line, std::vector<Capture>& captures) override {
    if (!new_.match(line, captures) && !old_.match(line, captures)) {
      return false;
    }
    std::erase_if(captures, [](const Capture& capture) {
      return capture.value.text == "-" && capture.name != kMessageField;
    });
    for (Capture& capture : captures) {
      if (capture.name != "priority" && capture.name != "pid") {
        capture.value.kind = capture.name == "ts" ? Kind::kTime : Kind::kString;
      }
    }
    if (captures.size() > 1 && captures[0].name == "priority") {
      add_severity_and_facility(captures);
    }
    return true;
  }

 private:
  static void add_severity_and_facility(std::vector<Capture>& captures) {
    static constexpr auto kSeverities = std::to_array<std::string_view>(
        {"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"});
    static constexpr auto kFacilities = std::to_array<std::string_view>(
        {"kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",    "news",
         "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "alert",  "clock",
         "local0", "local1", "local2",   "local3", "local4", "local5", "local6", "local7"});
    const std::optional<std::int64_t> priority = parse_bigint(captures[0].value.text);
    if (priority && *priority < std::ssize(kSeverities) * std::ssize(kFacilities)) {
      captures[0] = {"severity", Scalar::string(kSeverities[*priority % kSeverities.size()])};
      captures.push_back({"facility", Scalar::string(kFacilities[*priority / kSeverities.size()])});
    }
  }

  RegexPattern new_{kNewSyslog};
  RegexPattern old_{kOldSyslog};
};

/// Apache's and nginx's access log, read by hand because it is the commonest and a regular
/// expression with ten groups is slow.
class CombinedPattern final : public LinePattern {
 public:
  bool match(std::string_view line, std::vector<Capture>& captures) override {
    captures.clear();
    rest_ = line;
    captures_ = &captures;
    if (starts_with_virtual_host(line)) {
      take("vhost", Kind::kString, " ");
    }
    const bool is_common = take("client", Kind::kString, " ") &&
                           take("ident", Kind::kString, " ") && take("user", Kind::kString, " [") &&
                           take("ts", Kind::kTime, "] ") && take_request() &&
                           take_number("status") && take_number("bytes");
    if (!is_common || !rest_.starts_with('"')) {
      capture("rest", Kind::kString, rest_);
      return is_common;
    }
    const std::optional<std::string_view> referrer = take_quoted();
    const std::optional<std::string_view> agent = referrer ? take_quoted() : std::nullopt;
    if (!agent) {
      return false;
    }
    capture("referrer", Kind::kString, *referrer);
    capture("agent", Kind::kString, *agent);
    capture("rest", Kind::kString, rest_);
    return true;
  }

 private:
  /// Whether the dash that stands for `ident` is the third field, not the second.
  static bool starts_with_virtual_host(std::string_view line) {
    const std::string_view second = line.substr(line.find(' ') + 1);
    const std::string_view third = second.substr(second.find(' ') + 1);
    return !second.starts_with("- ") && third.starts_with("- ") && !third.starts_with("- [");
  }

  void capture(std::string_view name, Kind kind, std::string_view text) {
    if (!text.empty() && text != "-") {
      captures_->push_back({name, {kind, text}});
    }
  }

  bool take(std::string_view name, Kind kind, std::string_view closer) {
    const std::size_t end = rest_.find(closer);
    if (end == std::string_view::npos) {
      return false;
    }
    capture(name, kind, rest_.substr(0, end));
    rest_.remove_prefix(end + closer.size());
    return true;
  }

  bool take_number(std::string_view name) {
    const std::string_view text = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    capture(name, Kind::kNumber, text);
    return text == "-" || parse_bigint(text);
  }

  /// Escapes stay as the server wrote them.
  std::optional<std::string_view> take_quoted() {
    if (!rest_.starts_with('"')) {
      return std::nullopt;
    }
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size()) {
      return std::nullopt;
    }
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + (rest_.substr(end + 1).starts_with(' ') ? 2 : 1));
    return text;
  }

  /// What is not a method, a path and a protocol is kept whole as the path.
  bool take_request() {
    std::optional<std::string_view> request = take_quoted();
    if (!request) {
      return false;
    }
    const std::size_t first = request->find(' ');
    const std::size_t last = request->rfind(" HTTP/");
    if (last == std::string_view::npos || first == last) {
      capture("path", Kind::kString, *request);
      return true;
    }
    capture("method", Kind::kString, request->substr(0, first));
    capture("path", Kind::kString, request->substr(first + 1, last - first - 1));
    capture("protocol", Kind::kString, request->substr(last + 1));
    return true;
  }

  std::string_view rest_;
  std::vector<Capture>* captures_ = nullptr;
};

}  // namespace

std::unique_ptr<LinePattern> LinePattern::create(const std::string& pattern) {
  if (pattern == "combined") {
    return std::make_unique<CombinedPattern>();
  }
  if (pattern == "syslog") {
    return std::make_unique<SyslogPattern>();
  }
  return std::make_unique<RegexPattern>(pattern);
}

/// Exactly one of the three is set.
struct RowStarts::Rule {
  std::unique_ptr<RE2> start;
  std::unique_ptr<RE2> continuation;
  std::unique_ptr<LinePattern> pattern;
  std::vector<Capture> captures;
};

RowStarts::RowStarts(const std::string& multiline, const std::string& pattern)
    : rule_(std::make_unique<Rule>()) {
  if (multiline != "true") {
    rule_->start = compile("multiline", multiline);
  } else if (pattern.empty()) {
    rule_->continuation = compile("multiline", kTraceLine);
  } else {
    rule_->pattern = LinePattern::create(pattern);
  }
}

RowStarts::~RowStarts() = default;

bool RowStarts::starts_row(std::string_view line) {
  if (rule_->pattern != nullptr) {
    return rule_->pattern->match(line, rule_->captures);
  }
  re2::StringPiece text(line.data(), line.size());
  return rule_->start != nullptr ? RE2::Consume(&text, *rule_->start)
                                 : !RE2::Consume(&text, *rule_->continuation);
}

}  // namespace hermod::ingest
