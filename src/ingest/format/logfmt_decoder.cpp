#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "ingest/format/decoder.h"
#include "ingest/format/line_pattern.h"
#include "ingest/format/null_words.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

constexpr std::string_view kBlanks = " \t";

std::string_view take_until(std::string_view& rest, std::string_view stops) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return taken;
}

std::optional<std::string> unescaped(std::string_view text) {
  constexpr std::size_t kHexEscapeBytes = 4;
  std::string plain;
  while (!text.empty()) {
    // Go's \x takes two digits and C's any number, so a piece ends after those two.
    std::size_t length = 0;
    while (length < text.size() && text.substr(length, 2) != "\\x") {
      length += text[length] == '\\' ? 2 : 1;
    }
    length = std::min(length + kHexEscapeBytes, text.size());
    std::string piece;
    if (!absl::CUnescape({text.data(), length}, &piece)) {
      return std::nullopt;
    }
    plain += piece;
    text.remove_prefix(length);
  }
  return is_utf8(plain) ? std::optional(plain) : std::nullopt;
}

/// A value in quotes with Go's escapes; as written if they are not. Nothing if it is not closed.
std::optional<Scalar> take_quoted(std::string_view& rest, RowBuilder& rows) {
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != '"') {
    end += rest[end] == '\\' ? 2 : 1;
  }
  if (end >= rest.size()) {
    return std::nullopt;
  }
  const std::string_view text = rest.substr(1, end - 1);
  rest.remove_prefix(end + 1);
  const auto plain = text.find('\\') != std::string_view::npos ? unescaped(text) : std::nullopt;
  return Scalar::string(plain ? rows.keep(*plain) : text);
}

/// False if the line is not logfmt. A key with no value is true.
bool add_pairs(std::string_view rest, const NullWords& nulls, RowBuilder& rows) {
  if (trimmed(rest).find('\r') != std::string_view::npos) {
    return false;  // Perhaps many lines, whose values would replace one another.
  }
  std::size_t pairs = 0;
  std::size_t bare_keys = 0;
  for (rest = trimmed(rest); !rest.empty(); rest = trimmed(rest)) {
    const std::string_view key = take_until(rest, "= \t\"");
    if (key.empty() || key.size() > kMaxNameBytes) {
      return false;
    }
    if (!rest.starts_with('=')) {
      if (!absl::ascii_isalpha(key.front()) && key.front() != '_') {
        return false;  // Such as a time before the pairs, which would be a new column each second.
      }
      ++bare_keys;
      rows.add(key, {Scalar::Kind::kBoolean, "true"});
      continue;
    }
    rest.remove_prefix(1);
    const std::optional<Scalar> value =
        rest.starts_with('"') ? take_quoted(rest, rows) : Scalar::cell(take_until(rest, kBlanks));
    if (!value) {
      return false;
    }
    ++pairs;
    rows.add(key, nulls.apply(*value));
  }
  return pairs >= bare_keys;  // Else it is prose, whose words should not become columns.
}

class LogfmtDecoder final : public Decoder {
 public:
  explicit LogfmtDecoder(const WriteOptions& options) : nulls_(options.null) {}

  void decode(const Input& input, RowBuilder& rows) override {
    const bool is_all_utf8 = is_utf8(input.text);
    LineReader lines(input.text);
    while (const std::optional<Record> line = lines.next()) {
      if (!is_all_utf8 && !is_utf8(line->text)) {
        rows.reject(*line, std::string(kNotUtf8));
        continue;
      }
      rows.begin_row(*line);
      if (!add_pairs(line->text, nulls_, rows)) {
        rows.warn("some lines are not logfmt, and are kept whole in \"message\"");
        rows.begin_row(*line);
        rows.add(kMessageField, Scalar::string(line->text));
      }
      rows.end_row();
    }
  }

 private:
  NullWords nulls_;
};

}  // namespace

std::unique_ptr<Decoder> make_logfmt_decoder(const WriteOptions& options) {
  return std::make_unique<LogfmtDecoder>(options);
}

}  // namespace hermod::ingest
