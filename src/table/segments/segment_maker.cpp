#include "table/segments/segment_maker.h"

#include <algorithm>

#include "metrics/metrics.h"

namespace hermod::table {
namespace {

using Writer = std::function<void(const index::SegmentTarget&)>;

/// A file in RAM, which is counted for as long as it lives.
struct CountedFile {
  CountedFile(std::string name, Bytes bytes, MemoryBudget& budget)
      : file(std::move(name), std::move(bytes)), memory(budget) {
    memory.force_resize(file.file_size());
  }

  storage::PagedFile file;
  Reservation memory;
};

storage::PagedFilePtr file_in_ram(Environment& environment, const std::string& name, Bytes bytes) {
  const auto counted = std::make_shared<CountedFile>(name + " in RAM", std::move(bytes),
                                                     environment.pressure.unflushed());
  return {counted, &counted->file};
}

void write_to(storage::ByteSink& segment_file, storage::ByteSink& text_file,
              const SegmentOrder& order, const Writer& write) {
  write({.schema = *order.definition.schema,
         .order = order.definition.order,
         .segment_file = segment_file,
         .text_file = text_file,
         .text_file_id = order.entry.id,
         .workers = order.workers,
         .checkpoint = order.checkpoint,
         .indexes = order.definition.indexes});
}

index::SegmentPtr make_in_ram(Environment& environment, const SegmentOrder& order,
                              const Writer& write) {
  storage::MemorySink segment_file;
  storage::MemorySink text_file;
  write_to(segment_file, text_file, order, write);
  const auto open_text = [&](index::TextFileId id) {
    for (const SegmentEntry& source : order.sources) {
      const std::vector<index::TextFileId>& ids = source.segment->text_file_ids();
      if (std::binary_search(ids.begin(), ids.end(), id)) {
        return source.segment->text_file(id);
      }
    }
    return file_in_ram(environment, text_file_name(id), std::move(text_file.bytes));
  };
  return std::make_shared<index::Segment>(
      file_in_ram(environment, segment_file_name(order.entry.id), std::move(segment_file.bytes)),
      open_text);
}

index::SegmentPtr make_on_disk(SegmentFiles& files, const SegmentOrder& order,
                               const Writer& write) {
  NewFile segment_file(files, segment_file_name(order.entry.id));
  NewFile text_file(files, text_file_name(order.entry.id));
  write_to(segment_file, text_file, order, write);
  const std::array held = {segment_file.finish(), text_file.finish()};
  files.sync_directory();
  return files.open_segment(order.entry.id);
}

storage::PagedFilePtr copy_file(SegmentFiles& files, std::string name,
                                const storage::PagedFile& in_ram) {
  NewFile file(files, std::move(name));
  file.append(in_ram.bytes_in_memory());
  return file.finish();
}

}  // namespace

SegmentEntry make_segment(Environment& environment, SegmentFiles& files, const SegmentOrder& order,
                          const Writer& write) {
  SegmentEntry entry = order.entry;
  entry.phase = std::min(entry.phase, Phase::kDisk);
  entry.made_at = environment.clock.timestamp();
  for (const SegmentEntry& source : order.sources) {
    if (source.phase == Phase::kRemote || !source.made_at) {
      entry.made_at.reset();
    }
  }
  entry.segment = entry.phase == Phase::kRam ? make_in_ram(environment, order, write)
                                             : make_on_disk(files, order, write);
  entry.deleted = std::make_shared<index::RowSet>();
  entry.bytes = entry.segment->file()->file_size();
  std::uint64_t written = entry.bytes;
  for (const index::TextFileId id : entry.segment->text_file_ids()) {
    const std::uint64_t bytes = entry.segment->text_file(id)->file_size();
    entry.bytes += bytes;
    written += id == entry.id ? bytes : 0;
  }
  metrics::count_segment_bytes(order.sources.empty() ? "commit" : "merge", written);
  return entry;
}

index::SegmentPtr copy_to_disk(SegmentFiles& files, const SegmentEntry& entry) {
  const index::Segment& segment = *entry.segment;
  std::vector held = {copy_file(files, segment_file_name(entry.id), *segment.file())};
  for (const index::TextFileId id : segment.text_file_ids()) {
    held.push_back(copy_file(files, text_file_name(id), *segment.text_file(id)));
  }
  return files.open_segment(entry.id);
}

}  // namespace hermod::table
