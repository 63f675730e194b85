#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hermod::storage {

// Failures are thrown as Error (kIo, kDiskFull, kNotFound, kUnavailable) and name the file.

/// An immutable file, wherever it lies. Any thread may call.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  /// For error messages.
  virtual std::string name() const = 0;
  virtual std::uint64_t size() const = 0;
  /// Fills all of `target`. A file that ends before that is kDamagedData.
  virtual void read(std::uint64_t offset, std::span<char> target) const = 0;
  /// Says that these bytes were wrong, so that no cache serves them again.
  virtual void distrust(std::uint64_t /*offset*/, std::uint64_t /*length*/) const {}
};

/// Where the bytes of a new file go. One thread at a time.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void append(std::string_view bytes) = 0;
};

struct MemorySink final : ByteSink {
  void append(std::string_view more) override { bytes.append(more); }

  Bytes bytes;
};

}  // namespace hermod::storage
