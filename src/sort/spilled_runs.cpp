#include "sort/spilled_runs.h"

#include <algorithm>

namespace hermod::sort {
namespace {

/// More runs at once would mean more seeks and wider windows than a second pass costs.
constexpr std::size_t kMaxFanIn = 64;
/// A run under merge has up to two blocks buffered, and one in each stage of a window.
constexpr std::size_t kBlocksPerOpenRun = 6;
/// Blocks are sized to allow this fan-in, within the limits of what is worth a write.
constexpr std::size_t kIntendedFanIn = 24;
constexpr std::size_t kLeastBlockBytes = std::size_t{4} * 1024;
constexpr std::size_t kMostBlockBytes = std::size_t{64} * 1024;

/// What a row will take once it is read back, judged from a few rows.
std::size_t typical_row_bytes(const Batch& rows) {
  constexpr std::size_t kSamples = 128;
  Permutation sample;
  for (std::size_t row = 0; row < rows.row_count; row += 1 + rows.row_count / kSamples) {
    sample.push_back(static_cast<std::uint32_t>(row));
  }
  Batch sampled = rows.take(sample);
  for (Vector& column : sampled.columns) {
    column = column.flattened();
  }
  return 1 + bytes_held(sampled) / sample.size();
}

class SpilledRun final : public BatchStream {
 public:
  SpilledRun(std::shared_ptr<const SpillFile> file, std::vector<SpillBlock> blocks,
             const SortResources& resources, std::size_t bytes)
      : file_(std::move(file)),
        blocks_(std::move(blocks)),
        check_running_(resources.check_running),
        reservation_(*resources.memory) {
    reservation_.force_resize(bytes);
  }

  std::vector<Batch> next(std::size_t /*rows*/) override {
    check_running_();
    std::vector<Batch> batches;
    if (next_ < blocks_.size()) {
      batches.push_back(file_->read_batch(blocks_[next_++]));
    }
    return batches;
  }

 private:
  std::shared_ptr<const SpillFile> file_;
  std::vector<SpillBlock> blocks_;
  std::size_t next_ = 0;
  std::function<void()> check_running_;
  Reservation reservation_;
};

}  // namespace

SpilledRuns::SpilledRuns(SortRequest request, SortResources resources, std::size_t room)
    : request_(std::move(request)),
      resources_(std::move(resources)),
      room_(room),
      file_(std::make_shared<SpillFile>(resources_.spill_directory)) {}

void SpilledRuns::add_run(const Batch& rows, std::span<const std::uint32_t> order) {
  const std::size_t block_bytes =
      std::clamp(room_ / (kIntendedFanIn * kBlocksPerOpenRun), kLeastBlockBytes, kMostBlockBytes);
  const std::size_t row_bytes = typical_row_bytes(rows);
  const std::size_t block_rows = 1 + block_bytes / row_bytes;
  column_count_ = rows.columns.size();
  block_rows_ = runs_.empty() ? block_rows : std::min(block_rows_, block_rows);

  Blocks& blocks = runs_.emplace_back((order.size() + block_rows - 1) / block_rows);
  request_.workers.for_each(blocks.size(), [&](std::size_t block, std::size_t /*worker*/) {
    const auto rest = order.subspan(block * block_rows);
    blocks[block] = file_->write_batch(rows.take(rest.first(std::min(block_rows, rest.size()))));
  });
  largest_block_bytes_ = std::max(largest_block_bytes_, block_rows * row_bytes);
  for (const SpillBlock& block : blocks) {
    largest_block_bytes_ = std::max<std::size_t>(largest_block_bytes_, block.size);
  }
}

std::size_t SpilledRuns::bytes_per_open_run() const {
  return largest_block_bytes_ * kBlocksPerOpenRun;
}

BatchStreamPtr SpilledRuns::open(std::span<Blocks> runs, SortRequest request) const {
  std::vector<Run> opened;
  for (Blocks& blocks : runs) {
    opened.push_back(
        {std::make_unique<SpilledRun>(file_, std::move(blocks), resources_, bytes_per_open_run())});
  }
  return merge_runs(std::move(opened), std::move(request));
}

void SpilledRuns::merge_pass(std::size_t fan_in) {
  SortRequest every_column = request_;
  every_column.output_columns = column_count_;
  every_column.wanted.begin = 0;

  auto longer_file = std::make_shared<SpillFile>(resources_.spill_directory);
  std::vector<Blocks> longer_runs;
  for (std::span<Blocks> rest = runs_; !rest.empty();) {
    const std::span<Blocks> group = rest.first(std::min(fan_in, rest.size()));
    rest = rest.subspan(group.size());
    const BatchStreamPtr merged = open(group, every_column);
    Blocks& blocks = longer_runs.emplace_back();
    PacedReader reader(*merged, room_ / 8);
    reader.for_each([&](const Batch& batch) {
      for (std::size_t first = 0; first < batch.row_count; first += block_rows_) {
        const std::size_t count = std::min(block_rows_, batch.row_count - first);
        blocks.push_back(longer_file->write_batch(batch.slice(first, count)));
      }
    });
  }
  file_ = std::move(longer_file);
  runs_ = std::move(longer_runs);
}

BatchStreamPtr SpilledRuns::merge() {
  const std::size_t fan_in = std::clamp<std::size_t>(room_ / bytes_per_open_run(), 2, kMaxFanIn);
  while (runs_.size() > fan_in) {
    merge_pass(fan_in);
  }
  BatchStreamPtr merged = open(runs_, request_);
  file_ = nullptr;
  return merged;
}

}  // namespace hermod::sort
