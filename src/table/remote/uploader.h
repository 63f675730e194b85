#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "table/environment.h"
#include "table/query_runner.h"
#include "table/remote/table_folder.h"
#include "table/segments/segment_files.h"

namespace hermod::table {

/// Copies a table's files to storage. After a failure it goes on where it was. One call at a time.
class Uploader {
 public:
  Uploader(Environment& environment, SegmentFiles& files)
      : environment_(environment), files_(files) {}

  /// Verifies and uploads local files, which the caller holds open, for manifest `number`.
  std::vector<proto::RemoteFile> upload(TableFolder& folder, std::uint64_t number,
                                        const FileNames& names, const CheckRunning& check);

 private:
  Environment& environment_;
  SegmentFiles& files_;
  std::uint64_t number_ = 0;
  std::map<std::string, proto::RemoteFile> uploaded_;
};

}  // namespace hermod::table
