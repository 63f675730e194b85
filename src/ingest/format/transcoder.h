#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hermod::ingest {

/// Turns a stream in a named encoding into UTF-8. Every failure is a kBadRequest error.
class Transcoder {
 public:
  explicit Transcoder(std::string encoding);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() { iconv_close(descriptor_); }

  /// Appends to `out`. A character may straddle two calls.
  void feed(std::string_view input, Bytes& out);
  /// Appends the last letter, if it was held back in case an accent follows.
  void finish(Bytes& out);

 private:
  std::string encoding_;
  iconv_t descriptor_;
  std::string pending_;
  std::size_t bytes_read_ = 0;
};

/// Appends a whole text.
void append_as_utf8(std::string_view input, const std::string& encoding, Bytes& out);

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

bool is_utf8(std::string_view text);

/// Why a row that is not UTF-8 is rejected.
inline constexpr std::string_view kNotUtf8 =
    "the text is not UTF-8; name its encoding with the encoding option, such as windows-1252 or "
    "utf-16";

}  // namespace hermod::ingest
