#include "ingest/splitter.h"

#include <optional>

#include "base/error.h"
#include "ingest/format/csv_dialect.h"
#include "ingest/format/csv_reader.h"
#include "ingest/format/json_framer.h"
#include "ingest/format/line_pattern.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The length of the whole lines at the start of a text.
std::size_t whole_lines(std::string_view text) {
  return text.rfind('\n') + 1;
}

/// What one format adds to cutting at line ends.
class Cutter {
 public:
  virtual ~Cutter() = default;

  /// Looks at the start of the stream, and returns how much of it belongs to no row.
  virtual std::size_t start(std::string_view /*text*/, WriteOptions& /*options*/) { return 0; }
  /// The length of some whole rows at the start of a text that goes on; or 0.
  virtual std::size_t cut(std::string_view text) { return whole_lines(text); }
  virtual std::uint64_t count_lines(std::string_view text) const { return count_newlines(text); }

  // What the next piece needs around its rows. `cut` may change `closing`.
  std::string opening;
  std::string closing;
  /// The opening of the piece after it.
  std::string next_opening;
  std::vector<std::string> warnings;
};

class JsonCutter final : public Cutter {
 public:
  std::size_t cut(std::string_view text) override {
    if (const std::size_t length = opening.empty() ? cut_between_lines(text) : 0) {
      return length;
    }
    const std::string framed = opening + std::string(text);
    JsonFramer framer(framed);
    std::size_t length = 0;
    bool was_in_array = false;
    bool is_first = true;
    // A row is known to be whole once another follows it. Only an object can reopen an array.
    while (const std::optional<Record> row = framer.next()) {
      if (!std::exchange(is_first, false) && (row->text.starts_with('{') || !framer.in_array())) {
        length = row->text.data() - framed.data() - opening.size();
        was_in_array = framer.in_array();
      }
      if (framer.ran_out()) {
        break;
      }
    }
    if (length > 0) {
      closing = was_in_array ? "]" : "";
      next_opening = was_in_array ? "[" : "";
    }
    return length;
  }

 private:
  /// Where one line ends an object and the next begins one, with no comma, no value goes on.
  static std::size_t cut_between_lines(std::string_view text) {
    const std::size_t newline = text.rfind("\n{");
    const bool is_between =
        newline != kNowhere && trimmed_end(text.substr(0, newline)).ends_with('}');
    return is_between && !trimmed(text).starts_with('[') ? newline + 1 : 0;
  }
};

class CsvCutter final : public Cutter {
 public:
  std::size_t start(std::string_view text, WriteOptions& options) override {
    const CsvDialect dialect = find_dialect(text, options);
    separator_ = options.separator = dialect.separator;
    options.decimal = dialect.decimal;
    warnings = dialect.warnings;
    if (dialect.header.text.empty()) {
      return 0;
    }
    options.header = 1;
    opening = next_opening = std::string(dialect.header.text) + "\r\n";
    return text.size() - dialect.rows.text.size();
  }

  std::size_t cut(std::string_view text) override {
    // A CR at the very end may be half of a CRLF.
    text.remove_suffix(text.ends_with('\r') ? 1 : 0);
    text = text.substr(0, text.find_last_of("\r\n") + 1);
    if (text.find('"') == kNowhere) {
      return text.size();
    }
    std::size_t length = 0;
    for (CsvReader reader(text, separator_); reader.next() && !reader.ran_out();) {
      length = text.size() - reader.rest().text.size();
    }
    return length;
  }

  std::uint64_t count_lines(std::string_view text) const override { return count_csv_lines(text); }

 private:
  char separator_ = ',';
};

class MultilineCutter final : public Cutter {
 public:
  explicit MultilineCutter(const WriteOptions& options)
      : starts_(options.multiline, options.pattern) {}

  std::size_t cut(std::string_view text) override {
    for (std::size_t end = whole_lines(text); end > 0;) {
      const std::size_t begin = whole_lines(text.substr(0, end - 1));
      const std::optional<Record> line = LineReader(text.substr(begin, end - begin)).next();
      if (line && starts_.starts_row(line->text)) {
        return begin;
      }
      end = begin;
    }
    return 0;
  }

 private:
  RowStarts starts_;
};

/// A Protobuf message has no end of its own, so a stream is one message.
class WholeCutter final : public Cutter {
 public:
  std::size_t cut(std::string_view text) override {
    if (text.size() > kMaxRowBytes) {
      fail(ErrorCode::kTooLarge, "the message is past the limit of {} MiB", kMaxRowBytes >> 20);
    }
    return 0;
  }
};

std::unique_ptr<Cutter> make_cutter(const WriteOptions& options) {
  switch (options.format) {
    case Format::kJson:
    case Format::kDebezium:
      return std::make_unique<JsonCutter>();
    case Format::kCsv:
      return std::make_unique<CsvCutter>();
    case Format::kProtobuf:
    case Format::kOtlp:
      return std::make_unique<WholeCutter>();
    case Format::kText:
    case Format::kLogfmt:
      break;
  }
  return options.multiline.empty() ? std::make_unique<Cutter>()
                                   : std::make_unique<MultilineCutter>(options);
}

}  // namespace

class Splitter::Stream {
 public:
  Stream(WriteOptions options, std::size_t piece_bytes, Sink sink)
      : options_(std::move(options)),
        cutter_(make_cutter(options_)),
        piece_bytes_(piece_bytes),
        window_(piece_bytes),
        sink_(std::move(sink)),
        line_(options_.first_line) {
    if (!options_.encoding.empty()) {
      transcoder_.emplace(std::exchange(options_.encoding, {}));
    }
  }

  void feed(std::string_view bytes) {
    if (transcoder_) {
      transcoder_->feed(bytes, pending_);
    } else {
      pending_.append(bytes);
    }
    if (has_started_ || pending_.size() >= kStartBytes) {
      cut_pieces();
    }
  }

  void finish() {
    if (transcoder_) {
      transcoder_->finish(pending_);
    }
    cut_pieces();
    if (!rest().empty() || !has_sent_) {
      send(rest().size());
    }
  }

 private:
  /// Room for a title, a header, and a whole sample of rows under them.
  static constexpr std::size_t kStartBytes = 4 * kDialectSampleBytes;

  std::string_view rest() const { return view_of(pending_).substr(taken_); }

  void start() {
    has_started_ = true;
    const std::string_view text = without_byte_order_mark(rest().substr(0, kStartBytes));
    const std::size_t skipped = cutter_->start(text, options_);
    line_ += cutter_->count_lines(text.substr(0, skipped));
    taken_ = text.data() - pending_.data() + skipped;
  }

  /// Cuts depend only on the bytes in the window, never on how many more have come.
  void cut_pieces() {
    if (!has_started_) {
      start();
    }
    while (rest().size() >= window_) {
      const std::string_view window = rest().substr(0, window_);
      std::size_t length = cutter_->cut(window);
      if (length == 0 && window_ > kMaxRowBytes) {
        length = whole_lines(window);  // No row is this long: let the server reject it.
      }
      if (length > 0) {
        send(length);
        window_ = piece_bytes_;
      } else if (window_ * 2 <= kMaxBodyBytes) {
        window_ *= 2;
      } else {
        fail(ErrorCode::kTooLarge, "the row on line {} is past the limit of {} MiB", line_,
             kMaxRowBytes >> 20);
      }
    }
  }

  void send(std::size_t length) {
    const std::string_view rows = rest().substr(0, length);
    const std::string opening = std::exchange(cutter_->opening, cutter_->next_opening);
    const std::string closing = std::exchange(cutter_->closing, {});
    Piece piece{.options = options_, .warnings = std::exchange(cutter_->warnings, {})};
    piece.options.first_line = line_ - std::min(line_ - 1, cutter_->count_lines(opening));
    line_ += cutter_->count_lines(rows);
    piece.body = take_rows(opening, length);
    piece.body.append(closing);
    has_sent_ = true;
    sink_(std::move(piece));
  }

  /// Hands over the pending bytes themselves where that copies less, which is nearly always.
  Bytes take_rows(std::string_view opening, std::size_t length) {
    const std::string_view after = rest().substr(length);
    Bytes other;
    if (after.size() > std::max(length, taken_)) {
      other.append(opening);
      other.append(rest().substr(0, length));
      taken_ += length;
      return other;
    }
    const std::size_t room = cutter_->opening.size();
    other.reserve(pending_.allocated_bytes());
    other.resize(room);
    other.append(after);
    const std::size_t first = std::exchange(taken_, room);
    if (first != opening.size()) {
      pending_.reserve(opening.size() + length);
      std::memmove(&pending_[opening.size()], &pending_[first], length);
    }
    pending_.resize(opening.size() + length);
    opening.copy(pending_.data(), opening.size());
    return std::exchange(pending_, std::move(other));
  }

  WriteOptions options_;
  std::unique_ptr<Cutter> cutter_;
  std::optional<Transcoder> transcoder_;
  const std::size_t piece_bytes_;
  /// How much to look at for a cut. It grows while a row is longer.
  std::size_t window_;
  Sink sink_;
  Bytes pending_;
  /// Bytes at the start of `pending_` that have been dealt with, or are room for an opening.
  std::size_t taken_ = 0;
  std::uint64_t line_;
  bool has_started_ = false;
  bool has_sent_ = false;
};

Splitter::Splitter(WriteOptions options, std::size_t piece_bytes, Sink sink)
    : stream_(std::make_unique<Stream>(std::move(options), piece_bytes, std::move(sink))) {}

Splitter::~Splitter() = default;

void Splitter::feed(std::string_view bytes) {
  stream_->feed(bytes);
}

void Splitter::finish() {
  stream_->finish();
}

}  // namespace hermod::ingest
