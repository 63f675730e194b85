#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "index/format/sections.h"
#include "index/format/string_chunk.h"
#include "index/segment.h"

namespace hermod::index {

// A run is strings in the order they were added, cut into chunks under an index that is an array
// of ChunkEntry. Both lie in a text file. A string's place counts through its column's runs.
struct ChunkEntry {
  /// Where the chunk ends, in bytes of its section and in strings of its run.
  std::uint64_t end_offset = 0;
  std::uint32_t end_string = 0;
  ChunkFormat format;
};
static_assert(sizeof(ChunkEntry) == 16);

class StringRunWriter {
 public:
  std::uint32_t size() const { return count_; }
  void add(std::string_view value);
  /// There must be a string.
  proto::StringRun finish(TextFileId id, SectionWriter& text_file);

 private:
  void cut_chunk();

  Bytes pending_;
  Buffer<std::uint32_t> pending_lengths_;
  Buffer<ChunkEntry> index_;
  Bytes chunks_;
  std::uint32_t count_ = 0;
};

/// Whether a decompressed chunk goes into the block cache. A scan would only flood it.
enum class ChunkUse { kOnce, kAgain };

/// Reads the strings of a kStored column by their place. It keeps one chunk of each run open,
/// since a merge interleaves runs. Borrows the segment. One thread at a time.
class StringRunReader {
 public:
  StringRunReader(const Segment& segment, const proto::Column& column);
  StringRunReader(StringRunReader&&) noexcept;
  ~StringRunReader();

  /// Valid until the next call.
  std::string_view at(std::uint64_t place, ChunkUse use);

 private:
  class Run;

  const Segment& segment_;
  const proto::Column& column_;
  /// Where each run starts, and where the last ends.
  std::vector<std::uint64_t> starts_;
  std::vector<std::unique_ptr<Run>> runs_;
  std::size_t current_ = 0;
};

}  // namespace hermod::index
