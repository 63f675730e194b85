#include "index/format/string_runs.h"

#include <algorithm>

#include "sort/bisect.h"

namespace hermod::index {
namespace {

/// Large enough to compress well, small enough that fetching one row takes some 20 microseconds.
constexpr std::size_t kChunkBytes = 32 * 1024;
constexpr std::size_t kChunkStrings = 4096;

}  // namespace

void StringRunWriter::add(std::string_view value) {
  pending_.append(value);
  pending_lengths_.push_back(static_cast<std::uint32_t>(value.size()));
  ++count_;
  if (pending_.size() >= kChunkBytes || pending_lengths_.size() == kChunkStrings) {
    cut_chunk();
  }
}

void StringRunWriter::cut_chunk() {
  const ChunkFormat format = encode_chunk(view_of(pending_), pending_lengths_, chunks_);
  index_.push_back({.end_offset = chunks_.size(), .end_string = count_, .format = format});
  pending_.clear();
  pending_lengths_.clear();
}

proto::StringRun StringRunWriter::finish(TextFileId id, SectionWriter& text_file) {
  if (!pending_lengths_.empty()) {
    cut_chunk();
  }
  proto::StringRun run;
  run.set_file_id(id);
  run.set_count(count_);
  *run.mutable_chunks() = text_file.append(view_of(chunks_));
  *run.mutable_index() = text_file.append(bytes_of<ChunkEntry>(index_));
  return run;
}

class StringRunReader::Run {
 public:
  Run(const storage::PagedFile& file, const proto::StringRun& run)
      : index_(file, run.index()), chunks_(file, run.chunks()), origin_(run.chunks().offset()) {}

  std::string_view at(std::uint32_t string, ChunkUse use) {
    if (string < before_.end_string || string >= entry_.end_string) {
      open_chunk_of(string, use);
    }
    const std::uint32_t index = string - before_.end_string;
    const ChunkFormat format = entry_.format;
    if (format.codec == ChunkCodec::kZstd) {
      return {plain_->data() + starts_[index], starts_[index + 1] - starts_[index]};
    }
    const std::uint64_t offset = before_.end_offset + std::uint64_t{index} * format.packed_size;
    spell_packed(format.codec, chunks_.read(offset, format.packed_size), spelled_);
    return view_of(spelled_);
  }

 private:
  void open_chunk_of(std::uint32_t string, ChunkUse use) {
    entry_ = {};
    const auto chunk_count = static_cast<std::uint32_t>(index_.length() / sizeof(ChunkEntry));
    const std::uint32_t chunk = sort::first_failing<std::uint32_t>(
        0, chunk_count,
        [&](std::uint32_t number) { return index_.at<ChunkEntry>(number).end_string <= string; });
    before_ = chunk == 0 ? ChunkEntry() : index_.at<ChunkEntry>(chunk - 1);
    const auto entry = index_.at<ChunkEntry>(chunk);
    if (entry.format.codec == ChunkCodec::kZstd) {
      plain_ = decompressed(entry, use);
      find_starts(entry.end_string - before_.end_string);
    } else if (entry.format.codec != ChunkCodec::kHex && entry.format.codec != ChunkCodec::kUuid) {
      fail_malformed(index_.file(), "a chunk of text has an unknown codec");
    }
    entry_ = entry;
  }

  storage::Block decompressed(const ChunkEntry& entry, ChunkUse use) {
    const storage::PagedFile& file = chunks_.file();
    const std::uint64_t offset = before_.end_offset;
    storage::Block plain = file.find_derived(origin_ + offset);
    if (plain != nullptr) {
      return plain;
    }
    plain = decompress_chunk(chunks_.read(offset, entry.end_offset - offset));
    if (plain == nullptr) {
      fail_malformed(file, "a chunk of text cannot be decompressed");
    }
    if (use == ChunkUse::kAgain) {
      file.keep_derived(origin_ + offset, plain);
    }
    return plain;
  }

  void find_starts(std::uint32_t count) {
    if (count > plain_->size()) {
      fail_malformed(index_.file(), "a chunk of text miscounts its strings");
    }
    starts_.resize(count + 1);
    ByteReader reader(view_of(*plain_));
    std::uint64_t total = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      starts_[index] = static_cast<std::uint32_t>(total);
      total += static_cast<std::uint32_t>(reader.varint());
    }
    starts_[count] = static_cast<std::uint32_t>(total);
    if (total != reader.rest().size()) {
      fail_malformed(index_.file(), "a chunk of text has the wrong length");
    }
    const auto lengths_size = static_cast<std::uint32_t>(plain_->size() - total);
    for (std::uint32_t& start : starts_) {
      start += lengths_size;
    }
  }

  SectionCursor index_;
  SectionCursor chunks_;
  std::uint64_t origin_;

  // The open chunk, and the entry before its own.
  ChunkEntry before_;
  ChunkEntry entry_;
  storage::Block plain_;
  Buffer<std::uint32_t> starts_;
  Bytes spelled_;
};

StringRunReader::StringRunReader(const Segment& segment, const proto::Column& column)
    : segment_(segment), column_(column), runs_(column.runs_size()) {
  starts_.reserve(runs_.size() + 1);
  starts_.push_back(0);
  for (const proto::StringRun& run : column.runs()) {
    starts_.push_back(starts_.back() + run.count());
  }
}

StringRunReader::StringRunReader(StringRunReader&&) noexcept = default;
StringRunReader::~StringRunReader() = default;

std::string_view StringRunReader::at(std::uint64_t place, ChunkUse use) {
  if (place >= starts_.back()) {
    fail_malformed(*segment_.file(), "a row points past the end of its text");
  }
  if (place < starts_[current_] || place >= starts_[current_ + 1]) {
    current_ = std::upper_bound(starts_.begin(), starts_.end(), place) - starts_.begin() - 1;
  }
  std::unique_ptr<Run>& run = runs_[current_];
  if (run == nullptr) {
    const proto::StringRun& described = column_.runs(static_cast<int>(current_));
    run = std::make_unique<Run>(*segment_.text_file(described.file_id()), described);
  }
  return run->at(static_cast<std::uint32_t>(place - starts_[current_]), use);
}

}  // namespace hermod::index
