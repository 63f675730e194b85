#include "wal/log_files.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "base/error.h"

namespace hermod::wal {

std::string file_path(const std::string& directory, Position start) {
  return fmt::format("{}/{:020}.binlog", directory, start);
}

std::vector<FoundFile> find_files(storage::FileSystem& files, const std::string& directory) {
  std::vector<FoundFile> found;
  for (const std::string& name : files.list(directory)) {
    Position start = 0;
    if (!name.ends_with(".binlog") || !absl::SimpleAtoi(name.substr(0, name.find('.')), &start)) {
      continue;
    }
    if (!found.empty()) {
      found.back().next = start;
    }
    found.push_back({.path = directory + "/" + name, .start = start});
  }
  return found;
}

Position read_frames(storage::FileSystem& files, const FoundFile& file, Position known_synced,
                     const std::function<void(const Frame&)>& visit) {
  const auto reader = files.open(file.path);
  Bytes content(reader->size());
  reader->read(0, content);

  Position position = file.start;
  const auto rest = [&] { return view_of(content).substr(position - file.start); };
  while (const std::optional<Frame> frame = parse_frame(rest(), position)) {
    visit(*frame);
    position = frame->end();
  }
  const bool damaged =
      file.next ? position != *file.next : position < known_synced || was_synced(rest(), position);
  if (damaged) {
    fail(ErrorCode::kDamagedData,
         "{} is damaged at offset {}, among records that were synced. Restore a backup, or move "
         "the binlog's files away to start without the rows that were written or updated since "
         "their table's last flush",
         file.path, position - file.start);
  }
  return position;
}

}  // namespace hermod::wal
