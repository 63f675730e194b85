#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include "base/encoding.h"
#include "proto/segment.pb.h"
#include "storage/paged_file.h"

namespace hermod::index {

// A segment file's content is its sections in any order, then a proto::SegmentFooter, then the
// footer's length in 4 bytes. A text file's content is sections alone, named by segments' footers.
inline constexpr std::uint32_t kSegmentFormatVersion = 1;

/// Gives out the ranges of a new file. Any thread may call.
class SectionWriter {
 public:
  explicit SectionWriter(storage::ByteSink& sink) : file_(sink) {}

  proto::Section append(std::string_view bytes);
  /// A file that got no byte is not written at all.
  void finish();

 private:
  std::mutex mutex_;
  storage::PagedWriter file_;
};

/// Stored bytes passed their checksum and still make no sense.
[[noreturn]] void fail_malformed(const storage::PagedFile& file, std::string_view what);

/// Of a segment file. Both throw kDamagedData.
proto::Section find_footer(const storage::PagedFile& file);
proto::SegmentFooter parse_footer(const storage::PagedFile& file, const proto::Section& place);

/// Reads within one section, as a PageCursor does within a file.
class SectionCursor {
 public:
  SectionCursor(const storage::PagedFile& file, const proto::Section& section)
      : pages_(file), offset_(section.offset()), length_(section.length()) {}

  std::uint64_t length() const { return length_; }
  const storage::PagedFile& file() const { return pages_.file(); }

  std::string_view read(std::uint64_t offset, std::uint64_t length) {
    if (offset > length_ || length > length_ - offset) [[unlikely]] {
      fail_malformed(file(), "a range lies outside its section");
    }
    return pages_.read(offset_ + offset, length);
  }

  /// An element of a section that is an array.
  template <typename T>
  T at(std::uint64_t index) {
    return load<T>(read(index * sizeof(T), sizeof(T)).data());
  }

 private:
  storage::PageCursor pages_;
  std::uint64_t offset_;
  std::uint64_t length_;
};

}  // namespace hermod::index
