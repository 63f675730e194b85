#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hermod::ingest {

/// The text of one row, and the line, from 1, on which it starts.
struct Record {
  std::string_view text;
  std::uint64_t line = 0;
};

constexpr bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

constexpr std::string_view trimmed_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  return trimmed_end(text);
}

/// A line without the CR of its CRLF.
constexpr std::string_view without_return(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

inline std::uint64_t count_newlines(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos;
       at = text.find('\n', at + 1)) {
    ++count;
  }
  return count;
}

/// The lines of a text that are not blank, without their LF or CRLF.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  std::optional<Record> next() {
    while (!rest_.empty()) {
      const std::string_view text = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
      ++line_;
      if (!trimmed_end(text).empty()) {
        return Record{without_return(text), line_};
      }
    }
    return std::nullopt;
  }

 private:
  std::string_view rest_;
  std::uint64_t line_ = 0;
};

}  // namespace hermod::ingest
