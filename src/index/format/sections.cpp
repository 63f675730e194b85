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

proto::Section find_footer(const storage::PagedFile& file) {
  storage::PageCursor pages(file);
  const std::uint64_t end = file.content_size() - sizeof(std::uint32_t);
  proto::Section place;
  place.set_length(load<std::uint32_t>(pages.read(end, sizeof(std::uint32_t)).data()));
  place.set_offset(end - place.length());
  return place;
}

proto::SegmentFooter parse_footer(const storage::PagedFile& file, const proto::Section& place) {
  storage::PageCursor pages(file);
  const std::string_view bytes = pages.read(place.offset(), place.length());
  proto::SegmentFooter footer;
  if (!footer.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    fail_malformed(file, "its footer cannot be parsed");
  }
  if (footer.version() != kSegmentFormatVersion) {
    fail(ErrorCode::kDamagedData, "{} is a segment of format {}, and this Hermod reads format {}",
         file.name(), footer.version(), kSegmentFormatVersion);
  }
  return footer;
}

void fail_malformed(const storage::PagedFile& file, std::string_view what) {
  fail(ErrorCode::kDamagedData, "{} is damaged: {}", file.name(), what);
}

}  // namespace hermod::index
