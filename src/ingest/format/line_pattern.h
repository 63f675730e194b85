#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/row/scalar.h"

namespace hermod::ingest {

inline constexpr std::string_view kMessageField = "message";

struct Capture {
  std::string_view name;
  Scalar value;
};

/// Takes a line of a log apart. Use from one thread at a time.
class LinePattern {
 public:
  /// `combined`, `syslog`, or a regular expression with named groups. Throws kBadRequest.
  static std::unique_ptr<LinePattern> create(const std::string& pattern);
  virtual ~LinePattern() = default;

  /// Replaces `captures`, which mean nothing if the line does not match.
  virtual bool match(std::string_view line, std::vector<Capture>& captures) = 0;
};

/// Tells the first line of a row from the further lines of a stack trace.
class RowStarts {
 public:
  /// By the options of these names. `multiline` is not empty. Throws kBadRequest.
  RowStarts(const std::string& multiline, const std::string& pattern);
  ~RowStarts();

  bool starts_row(std::string_view line);

 private:
  struct Rule;
  std::unique_ptr<Rule> rule_;
};

}  // namespace hermod::ingest
