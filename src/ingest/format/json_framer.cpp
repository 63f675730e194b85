#include "ingest/format/json_framer.h"

#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

/// The closing quote of the string that opens at `at`; else the end of the line or of the text.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && text[at + 1] != '\n') {
      ++at;
    }
  }
  return at;
}

}  // namespace

bool JsonFramer::opens_array_of_rows() const {
  const std::size_t first = text_.find_first_not_of(" \t\r\n", position_ + 1);
  return first != std::string_view::npos && (text_[first] == '{' || text_[first] == ']');
}

bool JsonFramer::skip_to_row() {
  for (; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    if (c == '\n') {
      ++line_;
    } else if (c == '[' && !in_array_ && opens_array_of_rows()) {
      in_array_ = true;
    } else if (c == ']' && in_array_) {
      in_array_ = false;
    } else if (!is_space(c) && c != ',') {
      return true;
    }
  }
  return false;
}

std::optional<std::size_t> JsonFramer::end_of_value() {
  // Only a pretty printer puts a brace alone on a line. In other text, a brace that starts a line
  // starts a row, whatever the line before has left open.
  const std::size_t second = text_.find_first_not_of(" \t\r", position_ + 1);
  const bool is_pretty = second != std::string_view::npos && text_[second] == '\n';
  bool spans_lines = false;
  int depth = 0;
  for (std::size_t at = position_; at < text_.size(); ++at) {
    const char c = text_[at];
    if (c == '"') {
      at = end_of_string(text_, at);
      if (at < text_.size() && text_[at] == '\n') {
        return std::nullopt;
      }
    } else if (c == '{' || c == '[') {
      // The nesting limit also keeps a run of unclosed lines from costing quadratic time.
      if (++depth > kMaxNesting + 1 && spans_lines) {
        return std::nullopt;
      }
    } else if (c == '}' || c == ']') {
      if (--depth <= 0) {
        return depth == 0 ? at + 1 : std::max(at, position_ + 1);
      }
    } else if (depth == 0 && (c == ',' || c == '\n')) {
      return at;
    } else if (c == '\n') {
      if (!is_pretty && text_.substr(at + 1).starts_with('{')) {
        return std::nullopt;
      }
      spans_lines = true;
    }
  }
  ran_out_ = true;
  return std::nullopt;
}

std::optional<Record> JsonFramer::next() {
  if (!skip_to_row()) {
    return std::nullopt;
  }
  ran_out_ = false;
  const bool has_brackets = in_array_ || text_[position_] == '{';
  const std::optional<std::size_t> closed = has_brackets ? end_of_value() : std::nullopt;
  const std::size_t end = closed ? *closed : end_of_line();
  const Record record{without_return(text_.substr(position_, end - position_)), line_};
  line_ += count_newlines(record.text);
  take(record);
  return record;
}

std::optional<Record> JsonFramer::guess() {
  if (!skip_to_row() || in_array_ || text_[position_] != '{') {
    return std::nullopt;
  }
  // Several objects on one line are guessed at once, not once for each.
  if (position_ > 0 && text_[position_ - 1] != '\n') {
    return std::nullopt;
  }
  const std::string_view line = trimmed_end(text_.substr(position_, end_of_line() - position_));
  return line.ends_with('}') ? std::optional(Record{line, line_}) : std::nullopt;
}

}  // namespace hermod::ingest
