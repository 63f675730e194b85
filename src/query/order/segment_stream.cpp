#include "query/order/segment_stream.h"

#include <algorithm>
#include <numeric>

#include "index/predicate.h"

namespace hermod::query {
namespace {

using index::BlockNumber;

constexpr std::size_t kTaskBlocks = 4;

index::PredicatePtr rows_in(TableScan& scan, SegmentIndex segment, const KeyWindow& window) {
  const index::Segment& rows = scan.segment(segment);
  const ColumnId column = scan.column_id(window.column);
  index::PredicatePtr values =
      index::key_in_range(rows, column, scan.type(window.column), window.keys);
  if (!window.takes_nulls) {
    return values;
  }
  return index::any_of(rows, {values, index::negate(rows, index::has_value(rows, column))});
}

Batch reversed(const Batch& batch) {
  Buffer<std::uint32_t> rows(batch.row_count);
  std::iota(rows.begin(), rows.end(), 0U);
  std::reverse(rows.begin(), rows.end());
  return batch.take(rows);
}

class SegmentStream final : public sort::BatchStream {
 public:
  SegmentStream(TableScan& scan, std::vector<SegmentIndex> segments, Travel travel,
                const ScanPart& part, const RowShape& shape)
      : scan_(scan),
        segments_(std::move(segments)),
        travel_(travel),
        part_(part),
        shape_(shape),
        lanes_(scan.context().workers().count()) {}

  std::vector<Batch> next(std::size_t rows) override {
    std::vector<Batch> batches;
    while (batches.empty() && (!rest_.empty() || open_next_segment())) {
      const std::size_t count = std::clamp<std::size_t>(rows / index::kBlockRows, 1, rest_.size());
      batches = read_blocks(rest_.first(count));
      rest_ = rest_.subspan(count);
    }
    return batches;
  }

 private:
  /// One worker's means of reading the open segment.
  struct Lane {
    Lane(TableScan& scan, const RowShape& shape) : reader(scan), maker(shape) {}

    ScanReader reader;
    RowMaker maker;
    std::unique_ptr<index::Matcher> window;
  };

  bool open_next_segment() {
    for (std::optional<Lane>& lane : lanes_) {
      lane.reset();
    }
    if (opened_ > 0) {
      scan_.release_dictionaries(segment_);
    }
    if (opened_ == segments_.size()) {
      return false;
    }
    segment_ = segments_[opened_++];
    index::BlockSet candidates = scan_.candidates(segment_);
    if (part_.window) {
      window_ = rows_in(scan_, segment_, *part_.window);
      candidates &= window_->candidates;
    }
    blocks_.clear();
    candidates.for_each([&](BlockNumber block) { blocks_.push_back(block); });
    if (travel_ == Travel::kBackward) {
      std::reverse(blocks_.begin(), blocks_.end());
    }
    rest_ = blocks_;
    return true;
  }

  std::vector<Batch> read_blocks(std::span<const BlockNumber> blocks) {
    std::vector<Batch> batches(blocks.size());
    const std::size_t tasks = (blocks.size() + kTaskBlocks - 1) / kTaskBlocks;
    scan_.context().for_each_task(tasks, [&](std::size_t task, std::size_t worker) {
      Lane& lane = lanes_[worker] ? *lanes_[worker] : open_lane(worker);
      const std::size_t end = std::min(blocks.size(), (task + 1) * kTaskBlocks);
      for (std::size_t position = task * kTaskBlocks; position < end; ++position) {
        batches[position] = read_block(lane, blocks[position]);
      }
      scan_.context().stats().rows_scanned += lane.reader.take_rows_scanned();
    });
    std::erase_if(batches, [](const Batch& batch) { return batch.row_count == 0; });
    return batches;
  }

  Lane& open_lane(std::size_t worker) {
    Lane& lane = lanes_[worker].emplace(scan_, shape_);
    lane.reader.open(segment_);
    if (window_ != nullptr) {
      lane.window = window_->open();
    }
    return lane;
  }

  Batch read_block(Lane& lane, BlockNumber block) const {
    auto rows = index::RowMask::first(scan_.segment(segment_).rows_in(block));
    if (lane.window != nullptr) {
      lane.window->keep_matches(block, rows);
    }
    if (!rows.empty()) {
      lane.reader.keep_matches(block, rows);
    }
    if (rows.empty()) {
      return {};
    }
    Batch batch = lane.maker.read(lane.reader, block, rows);
    return travel_ == Travel::kForward ? std::move(batch) : reversed(batch);
  }

  TableScan& scan_;
  const std::vector<SegmentIndex> segments_;
  const Travel travel_;
  const ScanPart& part_;
  const RowShape& shape_;
  std::size_t opened_ = 0;

  // Of the open segment.
  SegmentIndex segment_ = 0;
  index::PredicatePtr window_;
  std::vector<BlockNumber> blocks_;
  std::span<const BlockNumber> rest_;
  std::vector<std::optional<Lane>> lanes_;
};

bool may_have_rows(TableScan& scan, SegmentIndex segment, const KeyWindow& window) {
  const index::ColumnSummary summary = scan.summary(segment, window.column);
  return (summary.value_count > 0 && summary.keys.overlaps(window.keys)) ||
         (window.takes_nulls && summary.value_count < scan.segment(segment).row_count());
}

}  // namespace

std::vector<SegmentIndex> segments_in(TableScan& scan, const ScanPart& part) {
  std::vector<SegmentIndex> segments;
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    if (!part.window || may_have_rows(scan, segment, *part.window)) {
      segments.push_back(segment);
    }
  }
  return segments;
}

sort::BatchStreamPtr stream_segments(TableScan& scan, std::vector<SegmentIndex> segments,
                                     Travel travel, const ScanPart& part, const RowShape& shape) {
  return std::make_unique<SegmentStream>(scan, std::move(segments), travel, part, shape);
}

}  // namespace hermod::query
