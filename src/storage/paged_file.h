#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "storage/block_cache.h"
#include "storage/file.h"

namespace hermod::storage {

// Paged file, format 1: the envelope of segments and text files. Little-endian.
//   size  field
//      n  the content, thought of as pages of kPageBytes
//    4 p  the low half of each page's XXH3
//      8  n
//      8  XXH3 of the page checksums and n
//      4  the format's version
//      4  "HRMD"
inline constexpr std::size_t kPageBytes = 32 * 1024;

/// Wraps content in the envelope on its way to a sink.
class PagedWriter {
 public:
  explicit PagedWriter(ByteSink& sink) : sink_(sink) {}

  std::uint64_t content_size() const { return content_size_; }
  void append(std::string_view bytes);
  void finish();

 private:
  void write_pages(std::string_view pages);

  ByteSink& sink_;
  Bytes partial_page_;
  Bytes checksums_;
  std::uint64_t content_size_ = 0;
};

/// The one byte source of a segment, in RAM or in a file. No byte of a file is handed out before
/// its checksum is verified; a mismatch is a kDamagedData error that names the file. Nothing is
/// read until it is needed. Any thread may call.
class PagedFile {
 public:
  /// Over all that a PagedWriter wrote.
  PagedFile(std::string name, Bytes whole_file);
  PagedFile(std::shared_ptr<const ReadableFile> file, BlockCache& cache);
  ~PagedFile();

  std::string name() const;
  /// With the envelope.
  std::uint64_t file_size() const;
  std::uint64_t content_size() const;
  /// The whole file if it is in RAM, to be written to disk as it is; else empty.
  std::string_view bytes_in_memory() const;

  /// Any bytes within file_size(), unverified, for a PagedFile on another machine.
  void read_raw(std::uint64_t offset, std::span<char> target) const;
  void distrust(std::uint64_t offset, std::uint64_t length) const;

  /// Reads and verifies every page, past the cache.
  void verify() const;

  /// Blocks made from the content, such as decompressed text, under a number of the caller's.
  /// Files in RAM keep none.
  Block find_derived(std::uint64_t number) const;
  void keep_derived(std::uint64_t number, const Block& block) const;

 private:
  friend class PageCursor;

  struct Envelope {
    std::uint64_t content_size = 0;
    Bytes checksums;
  };

  const Envelope& envelope() const;
  Envelope read_envelope() const;
  Block read_page(std::uint64_t number) const;
  Block page(std::uint64_t number) const;

  std::string memory_name_;
  Block memory_;
  std::shared_ptr<const ReadableFile> file_;
  BlockCache* cache_ = nullptr;
  const std::uint64_t page_owner_ = BlockCache::new_owner();
  const std::uint64_t derived_owner_ = BlockCache::new_owner();

  mutable std::mutex envelope_mutex_;
  mutable std::atomic<bool> has_envelope_ = false;
  mutable Envelope envelope_;
};

using PagedFilePtr = std::shared_ptr<const PagedFile>;

/// Reads ranges of a file's content, without a copy or a lock while they lie in the page that it
/// holds. Borrows the file. One thread at a time.
class PageCursor {
 public:
  explicit PageCursor(const PagedFile& file) : file_(&file) {}

  /// Valid until the next call, and followed by kBufferPadding readable bytes. A range past the
  /// end of the content is a kDamagedData error.
  std::string_view read(std::uint64_t offset, std::size_t length) {
    const std::uint64_t start = offset - held_offset_;
    if (start < held_.size() && length <= held_.size() - start) [[likely]] {
      return {held_.data() + start, length};
    }
    return read_elsewhere(offset, length);
  }

  const PagedFile& file() const { return *file_; }

 private:
  std::string_view read_elsewhere(std::uint64_t offset, std::size_t length);
  void hold_page_of(std::uint64_t offset);

  const PagedFile* file_;
  Block page_;
  std::string_view held_;
  std::uint64_t held_offset_ = 0;
  Bytes joined_;
};

/// Bytes that this thread has read from files, past the cache. Queries report the difference.
std::uint64_t bytes_read_by_thread();

}  // namespace hermod::storage
