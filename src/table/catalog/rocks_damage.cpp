#include "table/catalog/rocks_damage.h"

#include <rocksdb/sst_file_reader.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/printable.h"

namespace hermod::table {
namespace {

// RocksDB's log format: blocks of records, each a checksum (4 bytes), a length (2), a type (1) and
// its bytes. A block's last bytes are padding if no header fits in them.
constexpr std::size_t kBlockBytes = 32 << 10;
constexpr std::size_t kHeaderBytes = 7;
constexpr char kWholeRecord = 1;
constexpr char kLastFragment = 4;

std::string content_of(storage::FileSystem& files, const std::string& path) {
  if (files.kind_of(path) != storage::FileSystem::Kind::kFile) {
    fail(ErrorCode::kDamagedData, "{} is missing. Restore a backup", path);
  }
  const auto file = files.open(path);
  std::string content(file->size(), '\0');
  file->read(0, content);
  return content;
}

bool ends_with_whole_record(std::string_view log) {
  std::size_t offset = 0;
  char type = 0;
  while (offset + kHeaderBytes <= log.size()) {
    if (const std::size_t room = kBlockBytes - offset % kBlockBytes; room < kHeaderBytes) {
      offset += room;
      continue;
    }
    type = log[offset + 6];
    if (type < kWholeRecord || type > kLastFragment) {
      return false;
    }
    offset += kHeaderBytes + load<std::uint16_t>(&log[offset + 4]);
  }
  return offset == log.size() && (type == kWholeRecord || type == kLastFragment);
}

}  // namespace

void check_rocks_manifest(storage::FileSystem& files, const std::string& directory) {
  const std::string current = content_of(files, directory + "/CURRENT");
  const std::string name = current.substr(0, current.find('\n'));
  if (!std::ranges::binary_search(files.list(directory), name)) {
    fail(ErrorCode::kDamagedData,
         "{}/CURRENT is damaged, or \"{}\", which it names, is missing. Restore a backup",
         directory, printable(name));
  }
  if (!ends_with_whole_record(content_of(files, directory + "/" + name))) {
    fail(ErrorCode::kDamagedData, "{}/{} is damaged. Restore a backup", directory, name);
  }
}

std::string damaged_rocks_tables(storage::FileSystem& files, const std::string& directory,
                                 const rocksdb::Options& options) {
  std::string paths;
  for (const std::string& name : files.list(directory)) {
    const std::string path = directory + "/" + name;
    rocksdb::SstFileReader reader(options);
    if (name.ends_with(".sst") && !(reader.Open(path).ok() && reader.VerifyChecksum().ok())) {
      paths += (paths.empty() ? "" : ", ") + path;
    }
  }
  return paths;
}

}  // namespace hermod::table
