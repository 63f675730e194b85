#include <algorithm>

#include "ingest/format/decoder.h"
#include "ingest/format/line_pattern.h"
#include "ingest/format/null_words.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

class TextDecoder final : public Decoder {
 public:
  explicit TextDecoder(const WriteOptions& options) : nulls_(options.null) {
    if (!options.pattern.empty()) {
      pattern_ = LinePattern::create(options.pattern);
    }
    if (!options.multiline.empty()) {
      starts_.emplace(options.multiline, options.pattern);
    }
  }

  void decode(const Input& input, RowBuilder& rows) override {
    const bool is_all_utf8 = is_utf8(input.text);
    if (input.text.ends_with('\r') && input.text.find('\n') == std::string_view::npos &&
        trimmed(input.text).find('\r') != std::string_view::npos) {
      rows.warn("lines that end in CR alone were read as one; convert them with tr '\\r' '\\n'");
    }
    LineReader lines(input.text);
    for (std::optional<Record> line = lines.next(); line;) {
      Record row = *line;
      const std::size_t first_line_bytes = row.text.size();
      for (line = lines.next(); line && continues(row, *line); line = lines.next()) {
        row.text = {row.text.begin(), line->text.end()};
      }
      rows.begin_row(row);
      if (is_all_utf8 || is_utf8(row.text)) {
        add_fields(row.text, first_line_bytes, rows);
        rows.end_row();
      } else {
        rows.reject_row(std::string(kNotUtf8));
      }
    }
  }

 private:
  /// An endless trace becomes several rows rather than one past the limit.
  bool continues(const Record& row, const Record& line) {
    return starts_ && std::string_view(row.text.begin(), line.text.end()).size() <= kMaxRowBytes &&
           !starts_->starts_row(line.text);
  }

  void add_fields(std::string_view row, std::size_t first_line_bytes, RowBuilder& rows) {
    if (pattern_ == nullptr || !pattern_->match(row.substr(0, first_line_bytes), captures_)) {
      if (pattern_ != nullptr) {
        rows.warn("some lines do not match the pattern, and are kept whole in \"message\"");
      } else if (rows.row_count() == 0 && row.starts_with("{\"") && row.ends_with('}')) {
        rows.warn("lines that look like JSON were read as text; format=json gives them columns");
      }
      rows.add(kMessageField, Scalar::string(without_returns(row, rows)));
      return;
    }
    std::string_view message;
    for (const Capture& capture : captures_) {
      rows.add(capture.name, nulls_.apply(capture.value));
      message = capture.name == kMessageField ? capture.value.text : message;
    }
    if (row.size() > first_line_bytes) {
      const std::string_view further = row.substr(row.find('\n') + 1);
      joined_.assign(message).append(message.empty() ? "" : "\n").append(further);
      rows.add(kMessageField, Scalar::string(without_returns(joined_, rows)));
    }
  }

  /// With LF for CRLF. It lasts until the row ends.
  static std::string_view without_returns(std::string_view text, RowBuilder& rows) {
    if (text.find('\r') == std::string_view::npos) {
      return text;
    }
    std::string plain;
    for (const char c : text) {
      if (c == '\n' && plain.ends_with('\r')) {
        plain.pop_back();
      }
      plain += c;
    }
    return rows.keep(plain);
  }

  NullWords nulls_;
  std::unique_ptr<LinePattern> pattern_;
  std::optional<RowStarts> starts_;
  std::vector<Capture> captures_;
  std::string joined_;
};

}  // namespace

std::unique_ptr<Decoder> make_text_decoder(const WriteOptions& options) {
  return std::make_unique<TextDecoder>(options);
}

}  // namespace hermod::ingest
