#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "storage/file_system.h"
#include "wal/frame.h"

namespace hermod::wal {

/// A file of the log, as it is found in its directory.
struct FoundFile {
  std::string path;
  Position start = 0;
  /// Where the next file starts. A file is synced before the next is made.
  std::optional<Position> next;
};

std::string file_path(const std::string& directory, Position start);

/// Oldest first.
std::vector<FoundFile> find_files(storage::FileSystem& files, const std::string& directory);

/// Visits a file's frames and returns where they end. What follows is a torn tail, unless it was
/// synced, as `known_synced`, a later frame or a later file tells: then this throws kDamagedData
/// with the file and the offset.
Position read_frames(storage::FileSystem& files, const FoundFile& file, Position known_synced,
                     const std::function<void(const Frame&)>& visit);

}  // namespace hermod::wal
