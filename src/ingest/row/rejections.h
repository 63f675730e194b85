#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::ingest {

/// Where a row stands in what was decoded. The text is borrowed from there.
struct RowOrigin {
  /// Which of a batch's messages. A request has just one.
  std::uint32_t message = 0;
  std::uint64_t line = 0;
  std::string_view text;
};

struct Rejection {
  std::uint32_t message = 0;
  std::uint64_t line = 0;
  std::string reason;
  /// As `escape_invalid_utf8` gives it.
  std::string raw;
  std::uint32_t row_count = 1;
};

/// The rows of a batch that could not be stored, in order.
class Rejections {
 public:
  void add(const RowOrigin& origin, std::string reason);

  std::uint64_t count() const { return count_; }
  /// One for each row. In a flood of them, later entries each hold the text of many rows.
  std::vector<Rejection>& entries() { return entries_; }

 private:
  std::vector<Rejection> entries_;
  std::uint64_t count_ = 0;
};

/// Why a row past kMaxRowBytes is rejected.
std::string describe_long_row();

/// Valid UTF-8, with other bytes spelled as `\xNN`, and no longer than a row may be.
std::string escape_invalid_utf8(std::string_view bytes);

}  // namespace hermod::ingest
