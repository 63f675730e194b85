#include "table/catalog/sequence_mark.h"

#include <absl/strings/numbers.h>

#include "base/error.h"
#include "base/log.h"

namespace hermod::table {
namespace {

constexpr std::string_view kPrefix = "SYNCED-";

}  // namespace

SequenceMark::SequenceMark(storage::FileSystem& files, std::string directory)
    : files_(files), directory_(std::move(directory)) {
  for (const std::string& name : files_.list(directory_)) {
    std::uint64_t sequence = 0;
    if (name.starts_with(kPrefix) && absl::SimpleAtoi(name.substr(kPrefix.size()), &sequence)) {
      found_.push_back(sequence);
    }
  }
}

std::string SequenceMark::path_of(std::uint64_t sequence) const {
  return fmt::format("{}/{}{:020}", directory_, kPrefix, sequence);
}

void SequenceMark::raise(std::uint64_t sequence) {
  if (sequence <= value()) {
    return;
  }
  try {
    for (; found_.size() > 1; found_.erase(found_.begin())) {
      files_.remove(path_of(found_.front()));
    }
    if (found_.empty()) {
      files_.create(path_of(sequence));
    } else {
      files_.rename(path_of(value()), path_of(sequence));
    }
    found_ = {sequence};
  } catch (const Error& error) {
    log::warn("the catalog's latest write is durable, but not marked so: {}", error.what());
  }
}

}  // namespace hermod::table
