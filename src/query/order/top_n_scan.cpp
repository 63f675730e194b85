#include <algorithm>
#include <array>
#include <functional>

#include "query/order/leading_column.h"
#include "query/order/shortlist.h"
#include "query/order/strategies.h"
#include "query/order/top_n.h"

namespace hermod::query {
namespace {

using index::BlockNumber;
using index::kBlockRows;
using index::RowMask;

/// Blocks are examined in waves, with the cutoff fixed during each. A wave is a share of all the
/// blocks before it, which bounds both the wasted work and the number of waves.
constexpr std::size_t kWaveShare = 4;
constexpr std::size_t kMaxWaveBlocks = 1024;
constexpr std::size_t kTopNTaskBlocks = 8;

struct Candidate {
  BlockNumber block = 0;
  KeyRange grades;
};

using Grades = std::array<Grade, kBlockRows>;

RowMask rows_up_to(const Grades& grades, Grade cutoff) {
  RowMask rows;
  for (std::size_t word = 0; word < RowMask::kWords; ++word) {
    const Grade* some = &grades[word * 64];
    std::int64_t above = 0;
    for (std::size_t bit = 0; bit < 64; ++bit) {
      above += some[bit] > cutoff ? 1 : 0;
    }
    for (std::size_t bit = 0; above < 64 && bit < 64; ++bit) {
      rows.words[word] |= static_cast<std::uint64_t>(some[bit] <= cutoff) << bit;
    }
  }
  return rows;
}

/// Visits segments, and the blocks of each, best bound first, and passes over those that cannot
/// improve the result. As long as it can, it collects a shortlist by the leading column alone and
/// reads the other keys just for that; otherwise it reads them block by block.
class ScanTop {
 public:
  explicit ScanTop(const OrderJob& job)
      : job_(job),
        scan_(*job.scan),
        shape_(job, Payload::kReference),
        leading_(LeadingColumn::of(job)),
        top_(with_scan_order(shape_.sort_keys), job.wanted.end),
        shortlist_(job.wanted.end),
        may_shortlist_(leading_ && leading_->is_bare()),
        makers_(job.context.workers().count()),
        reservation_(job.context.memory()) {}

  void run(const Sink& sink) {
    for (const SegmentIndex segment : segments_best_first()) {
      visit(segment);
    }
    settle_shortlist();
    scan_.report_stats();
    push_winners(top_, job_, shape_, sink);
  }

 private:
  /// What one task found, in one form or the other.
  struct Finds {
    std::vector<GradedRow> graded;
    std::vector<Batch> contenders;
  };

  static std::vector<sort::SortKey> with_scan_order(std::vector<sort::SortKey> keys) {
    keys.push_back({.column = 0});
    return keys;
  }

  RowMaker& maker(std::size_t worker) {
    return makers_[worker] ? *makers_[worker] : makers_[worker].emplace(shape_);
  }

  sort::Permutation segments_best_first() {
    const Type type = job_.keys.front().expression->type;
    VectorBuilder floors(type);
    for (SegmentIndex segment = 0; segment < scan_.segment_count(); ++segment) {
      if (leading_ && leading_->has_grades(segment)) {
        floors.add(leading_->floor(segment), 0);
      } else {
        floors.add_null();
      }
    }
    const sort::SortKey key{0, job_.keys.front().ordering};
    return sort::order_rows({scan_.segment_count(), {floors.finish()}}, {&key, 1});
  }

  void visit(SegmentIndex segment) {
    segment_ = segment;
    is_graded_ = leading_ && leading_->has_grades(segment);
    translate_bar();
    if (is_graded_ && leading_->segment_grades(segment).min > cutoff(0)) {
      return;
    }
    const std::vector<Candidate> candidates = blocks_best_first();
    for (auto next = candidates.begin(); next != candidates.end();) {
      const std::size_t size = std::min(1 + examined_blocks_ / kWaveShare, most_wave_blocks());
      std::vector<Candidate> wave;
      for (; next != candidates.end() && wave.size() < size; ++next) {
        if (next->grades.min <= cutoff(next->block)) {
          wave.push_back(*next);
        }
      }
      examine_wave(wave);
    }
    if (is_graded_ && !leading_->is_number()) {
      settle_shortlist();
    }
  }

  /// Without a shortlist, a wave holds each of its blocks' best keys at once.
  std::size_t most_wave_blocks() const {
    if (is_graded_ && may_shortlist_) {
      return kMaxWaveBlocks;
    }
    const std::size_t rows = std::min<std::uint64_t>(job_.wanted.end, kBlockRows);
    const std::size_t fitting = job_.step_bytes() / (1 + rows * job_.row_bytes());
    return std::min(std::max(fitting, kTopNTaskBlocks * makers_.size()), kMaxWaveBlocks);
  }

  /// Restates the bar in the grades of the segment being visited.
  void translate_bar() {
    bar_cutoff_ = kMaxKey;
    later_cutoff_ = kMaxKey;
    if (!is_graded_ || !top_.bar()) {
      return;
    }
    using Ties = LeadingColumn::Ties;
    const Vector& key = top_.bar()->columns[shape_.sort_keys.front().column];
    bar_reference_ = top_.bar()->columns.front().slot_at(0);
    bar_cutoff_ = leading_->cutoff(segment_, key, Ties::kIncluded);
    later_cutoff_ =
        job_.keys.size() == 1 ? leading_->cutoff(segment_, key, Ties::kExcluded) : bar_cutoff_;
  }

  /// No row from this block on with a greater grade can win.
  Grade cutoff(BlockNumber block) const {
    const bool is_later = reference_to({segment_, block * kBlockRows}) > bar_reference_;
    return std::min(shortlist_.cutoff(), is_later ? later_cutoff_ : bar_cutoff_);
  }

  std::vector<Candidate> blocks_best_first() {
    std::vector<Candidate> found;
    if (!is_graded_) {
      scan_.candidates(segment_).for_each([&](BlockNumber block) {
        found.push_back({block, {kMinKey, kMinKey}});
      });
      return found;
    }
    ScanReader& reader = scan_.reader(0);
    reader.open(segment_);
    index::ColumnReader& column = reader.column(leading_->column());
    const index::Segment& segment = scan_.segment(segment_);
    scan_.candidates(segment_).for_each([&](BlockNumber block) {
      const KeyRange grades = leading_->grades(column.bounds(block), segment.rows_in(block));
      if (grades.min <= cutoff(block)) {
        found.push_back({block, grades});
      }
    });

    Vector best(Type::kBigint, found.size());
    std::transform(found.begin(), found.end(), best.mutable_values<Grade>(),
                   [](const Candidate& candidate) { return candidate.grades.min; });
    const sort::SortKey rising;
    std::vector<Candidate> sorted;
    sorted.reserve(found.size());
    for (const std::uint32_t position : sort::order_rows({found.size(), {best}}, {&rising, 1})) {
      sorted.push_back(found[position]);
    }
    return sorted;
  }

  void examine_wave(std::vector<Candidate>& wave) {
    examined_blocks_ += wave.size();
    std::sort(wave.begin(), wave.end(), [](const Candidate& left, const Candidate& right) {
      return left.block < right.block;
    });
    std::vector<Finds> finds((wave.size() + kTopNTaskBlocks - 1) / kTopNTaskBlocks);
    job_.context.for_each_task(finds.size(), [&](std::size_t task, std::size_t worker) {
      const auto rest = std::span(wave).subspan(task * kTopNTaskBlocks);
      for (const Candidate& candidate : rest.first(std::min(kTopNTaskBlocks, rest.size()))) {
        examine(candidate, worker, finds[task]);
      }
    });

    bool top_changed = false;
    for (Finds& found : finds) {
      shortlist_.add(found.graded);
      for (Batch& contenders : found.contenders) {
        top_.add(std::move(contenders));
        top_changed = true;
      }
    }
    shortlist_.trim();
    if (shortlist_.is_crowded()) {
      may_shortlist_ = false;
      settle_shortlist();
    } else if (top_changed) {
      reserve_for(top_, job_, reservation_);
      translate_bar();
    }
  }

  void read_grades(ScanReader& reader, BlockNumber block, Grades& grades) const {
    const RowMask values = reader.column(leading_->column()).read_keys(block, grades.data());
    if (leading_->ordering().descending()) {
      std::transform(grades.begin(), grades.end(), grades.begin(), std::bit_not());
    }
    RowMask nulls = RowMask::first(kBlockRows);
    nulls -= values;
    nulls.for_each([&](std::uint32_t row) { grades[row] = leading_->null_grade(); });
  }

  void examine(const Candidate& candidate, std::size_t worker, Finds& finds) {
    const BlockNumber block = candidate.block;
    ScanReader& reader = scan_.reader(worker);
    reader.open(segment_);
    RowMask rows = RowMask::first(scan_.segment(segment_).rows_in(block));
    Grades grades;
    const bool cutoff_drops_rows = candidate.grades.max > cutoff(block);
    if (cutoff_drops_rows) {
      read_grades(reader, block, grades);
      rows &= rows_up_to(grades, cutoff(block));
    }
    reader.keep_matches(block, rows);
    if (rows.empty()) {
      return;
    }
    if (!is_graded_ || !may_shortlist_) {
      if (Batch better = top_.contenders(maker(worker).read(reader, block, rows));
          better.row_count > 0) {
        finds.contenders.push_back(std::move(better));
      }
      return;
    }
    if (!cutoff_drops_rows) {
      read_grades(reader, block, grades);
    }
    rows.for_each([&](std::uint32_t row) {
      finds.graded.push_back({grades[row], {segment_, block * kBlockRows + row}});
    });
  }

  void settle_shortlist() {
    const std::vector<RowRef> rows = shortlist_.take();
    if (rows.empty()) {
      return;
    }
    top_.add(top_.contenders(maker(0).fetch(scan_, rows)));
    top_.cut();
    reserve_for(top_, job_, reservation_);
    translate_bar();
  }

  const OrderJob& job_;
  TableScan& scan_;
  const RowShape shape_;
  std::optional<LeadingColumn> leading_;
  sort::TopRows top_;
  Shortlist shortlist_;
  bool may_shortlist_;
  std::vector<std::optional<RowMaker>> makers_;
  Reservation reservation_;
  std::size_t examined_blocks_ = 0;

  // Of the segment being visited.
  SegmentIndex segment_ = 0;
  bool is_graded_ = false;
  Grade bar_cutoff_ = kMaxKey;
  /// For rows after the bar's own, which lose a tie if there is no other key.
  Grade later_cutoff_ = kMaxKey;
  std::int64_t bar_reference_ = 0;
};

}  // namespace

void push_top_of_scan(const OrderJob& job, const Sink& sink) {
  ScanTop(job).run(sink);
}

}  // namespace hermod::query
