#include "ingest/format/csv_reader.h"

#include <bit>
#include <cstring>

#include "base/encoding.h"
#include "ingest/format/byte_masks.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

/// As many as a mask has bits.
constexpr int kWindowBytes = 64;
constexpr std::uint64_t kEveryByte = 0x0101010101010101;
/// Unescaped cells are kept in chunks of an arena, which is emptied once it has grown to this.
constexpr std::size_t kMaxUnescapedBytes = 1 << 20;

/// Sets the top bit of the first byte of `word` that is `c`, and of no byte before it.
constexpr std::uint64_t mark_first(std::uint64_t word, char c) {
  const std::uint64_t difference = word ^ (kEveryByte * static_cast<std::uint8_t>(c));
  return (difference - kEveryByte) & ~difference & (kEveryByte << 7);
}

constexpr bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

}  // namespace

CsvReader::CsvReader(std::string_view text, char separator)
    : next_(text.data()), end_(text.data() + text.size()), separator_(separator) {}

inline const char* CsvReader::end_of_bare_cell(const char* at) const {
  for (; at < end_; at += sizeof(std::uint64_t)) {
    const auto word = load<std::uint64_t>(at);
    const std::uint64_t marks =
        mark_first(word, separator_) | mark_first(word, '\n') | mark_first(word, '\r');
    if (marks != 0) {
      return std::min(at + std::countr_zero(marks) / 8, end_);
    }
  }
  return end_;
}

inline const char* CsvReader::read_bare_cell(const char* at) {
  const char* end = end_of_bare_cell(at);
  cells_.push_back({at, end});
  return end;
}

std::string_view CsvReader::without_doubled_quotes(std::string_view text) {
  has_copies_ = true;
  char* const begin = unescaped_.allocate(text.size());
  char* out = begin;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) {
    *out++ = text[at];
  }
  return {begin, out};
}

const char* CsvReader::read_quoted_cell(const char* quote) {
  const std::string_view rest(quote + 1, end_);
  const std::size_t first = rest.find('"');
  std::size_t close = first;
  while (close != std::string_view::npos && rest.substr(close + 1).starts_with('"')) {
    close = rest.find('"', close + 2);
  }
  const std::string_view content = rest.substr(0, close);
  ran_out_ = close == std::string_view::npos;
  if (!ran_out_) {
    const char* after = content.data() + content.size() + 1;
    while (after < end_ && *after == ' ' && separator_ != ' ') {
      ++after;
    }
    if (after == end_ || *after == separator_ || is_line_end(*after)) {
      cells_.push_back(close == first ? content : without_doubled_quotes(content));
      line_ += count_csv_lines(content);
      return after;
    }
    if (end_of_bare_cell(quote) >= after) {
      return read_bare_cell(quote);  // Such as: "Heroes" by Bowie
    }
  }
  is_broken_ = true;
  return std::find_if(quote, end_, is_line_end);
}

inline const char* CsvReader::read_bare_cells() {
  const char* cell = next_;
  for (const char* at = next_;
       end_ - at >= kWindowBytes && cells_.size() + kWindowBytes < kMaxCsvCells;
       at += kWindowBytes) {
    std::uint64_t separators = 0;
    std::uint64_t stops = 0;
    for (std::size_t offset = 0; offset < kWindowBytes; offset += SixteenBytes::kSize) {
      const SixteenBytes bytes(at + offset);
      separators |= bytes.equal_to(separator_) << offset;
      stops |= (bytes.equal_to('\n') | bytes.equal_to('\r') | bytes.equal_to('"')) << offset;
    }
    const std::uint64_t before_stop = ~stops & (stops - 1);
    separators &= before_stop;
    for (std::string_view* out = cells_.extend(std::popcount(separators)); separators != 0;
         separators &= separators - 1) {
      const char* const separator = at + std::countr_zero(separators);
      *out++ = {cell, separator};
      cell = separator + 1;
    }
    if (stops != 0) {
      const char* const stop = at + std::countr_zero(stops);
      cells_.push_back({cell, stop});
      return *stop == '"' ? nullptr : stop;
    }
  }
  return nullptr;
}

const char* CsvReader::read_any_cells() {
  const char* at = next_;
  for (;; ++at) {
    // People type a space after the separator, also before a quote.
    const char* quote = at + (at < end_ && *at == ' ' && separator_ != ' ' ? 1 : 0);
    at = quote < end_ && *quote == '"' ? read_quoted_cell(quote) : read_bare_cell(at);
    if (at == end_ || *at != separator_) {
      break;
    }
    if (cells_.size() > kMaxCsvCells) [[unlikely]] {
      cells_.pop_back();  // Such a record is refused anyway; this only bounds its memory.
    }
  }
  return at;
}

bool CsvReader::next() {
  if (next_ == end_) {
    return false;
  }
  if (unescaped_.allocated_bytes() > kMaxUnescapedBytes) {
    unescaped_.clear();
  }
  cells_.clear();
  has_copies_ = false;
  is_broken_ = false;
  record_.line = line_++;
  const char* at = read_bare_cells();
  if (at == nullptr) {
    cells_.clear();
    at = read_any_cells();
  }
  record_.text = {next_, at};
  next_ = at == end_ ? at : at + (at + 1 < end_ && at[0] == '\r' && at[1] == '\n' ? 2 : 1);
  return true;
}

std::size_t CsvReader::extent() const {
  std::size_t extent = cells_.size();
  while (extent > 0 && trimmed_end(cells_[extent - 1]).empty()) {
    --extent;
  }
  return extent;
}

std::uint64_t count_csv_lines(std::string_view text) {
  std::uint64_t count = count_newlines(text);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos;
       at = text.find('\r', at + 1)) {
    count += text.substr(at + 1).starts_with('\n') ? 0 : 1;
  }
  return count;
}

}  // namespace hermod::ingest
