#include "index/format/sections.h"

namespace hermod::index {

proto::Section SectionWriter::append(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  proto::Section section;
  section.set_offset(file_.content_size());
  section.set_length(bytes.size());
  file_.append(bytes);
  return section;
}

void SectionWriter::finish() {
  const std::lock_guard lock(mutex_);
  if (file_.content_size() > 0) {
    file_.finish();
  }
}

void fail_malformed(const storage::PagedFile& file, std::string_view what) {
  fail(ErrorCode::kDamagedData, "{} is damaged: {}", file.name(), what);
}

}  // namespace hermod::index
