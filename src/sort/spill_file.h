#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/vector.h"

namespace hermod::sort {

/// Where one write lies in its SpillFile.
struct SpillBlock {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Temporary room on disk for what outgrows a memory budget. The file has no name, so it is gone
/// once it is closed or the process dies. One file serves any number of runs or partitions: keep
/// a list of blocks for each.
///
/// Any thread may call, and a block may be read as soon as its write has returned. Nothing is
/// buffered, so write blocks of some kilobytes at least. Throws kIo or kDiskFull.
class SpillFile {
 public:
  explicit SpillFile(const std::string& directory);
  ~SpillFile();

  SpillBlock write(std::string_view bytes);
  Bytes read(SpillBlock block) const;

  SpillBlock write_batch(const Batch& batch);
  /// The vectors are flat, and own their strings.
  Batch read_batch(SpillBlock block) const;

  /// The bytes written so far.
  std::uint64_t size() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::sort
