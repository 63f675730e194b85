#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "base/buffer.h"

namespace hermod::ingest {

enum class Compression : std::uint8_t { kNone, kGzip, kZstd };

/// By the value of a Content-Encoding header. Throws kBadRequest for one that is not supported.
Compression compression_of_header(std::string_view content_encoding);
/// By the first four bytes of a file.
Compression compression_of_content(std::string_view start);

/// Decompresses a stream of any size in bounded memory. Members or frames may follow one another.
class Decompressor {
 public:
  /// Gets the output a piece at a time. It may throw, which ends the use of the decompressor.
  using Sink = std::function<void(std::string_view)>;

  static std::unique_ptr<Decompressor> create(Compression compression);
  virtual ~Decompressor() = default;

  /// Throws kBadRequest on damaged input.
  virtual void feed(std::string_view input, const Sink& sink) = 0;
  /// Throws kBadRequest if the stream was cut short.
  virtual void finish() = 0;
};

}  // namespace hermod::ingest
