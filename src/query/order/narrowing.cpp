#include "query/order/narrowing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "query/order/leading_column.h"

namespace hermod::query {
namespace {

using index::BlockNumber;
using index::kBlockRows;

/// Many bins find the place in one pass over scattered keys. If neighbouring rows have near keys,
/// few bins let nearly every block be counted from its header, and more passes cost little.
constexpr int kScatteredBinBits = 12;
constexpr int kClusteredBinBits = 6;
constexpr int kMaxPasses = 6;
/// Sorting these costs less than another pass.
constexpr std::uint64_t kSpareRows = std::uint64_t{64} * 1024;

/// Consecutive grades, and how many values lie before and within them.
struct Stretch {
  KeyRange grades;
  std::uint64_t before = 0;
  std::uint64_t rows = 0;
};

/// Counts of a scan's matching rows by grade. Slot 0 has those before the range, the last slot
/// those after it, and the bins between them divide it evenly.
class Histogram {
 public:
  Histogram(KeyRange range, int bin_bits)
      : range_(range),
        shift_(std::max(0, static_cast<int>(std::bit_width(range.span())) - bin_bits)),
        slots_((range.span() >> shift_) + 3) {}

  std::uint64_t nulls() const { return nulls_; }
  std::uint64_t values() const { return sum(0, slots_.size()); }

  /// Counts rows by their bounds alone, if those fall into one slot.
  bool try_add(KeyRange grades, std::uint64_t rows) {
    const bool fits = slot_of(grades.min) == slot_of(grades.max);
    slots_[slot_of(grades.min)] += fits ? rows : 0;
    return fits;
  }

  bool try_add_header(const LeadingColumn& leading, index::BlockBounds bounds,
                      std::uint32_t block_rows, std::uint32_t matches) {
    return bounds.value_count == block_rows && try_add(leading.grades(bounds.keys), matches);
  }

  /// `rows` are those of the block's `block_rows` that match.
  void add_block(const LeadingColumn& leading, index::ColumnReader& column, BlockNumber block,
                 std::uint32_t block_rows, index::RowMask rows) {
    const std::uint32_t matches = rows.count();
    if (matches == 0) {
      return;
    }
    const index::BlockBounds bounds = column.bounds(block);
    if (try_add_header(leading, bounds, block_rows, matches)) {
      return;
    }
    std::array<OrderedKey, kBlockRows> keys;
    rows &= column.read_keys(block, keys.data());
    const std::uint32_t values = rows.count();
    nulls_ += matches - values;
    if (values == kBlockRows && range_.covers(leading.grades(bounds.keys))) {
      add_inside(keys, leading.grade(0));
    } else {
      rows.for_each([&](std::uint32_t row) { ++slots_[slot_of(leading.grade(keys[row]))]; });
    }
  }

  void add(const Histogram& other) {
    std::transform(slots_.begin(), slots_.end(), other.slots_.begin(), slots_.begin(), std::plus());
    nulls_ += other.nulls_;
  }

  Stretch whole() const { return bins(1, slots_.size() - 2); }

  /// The bins that hold the values with these ranks, which must lie within the range.
  Stretch find(sort::Ranks wanted) const {
    return bins(bin_of_rank(wanted.begin), bin_of_rank(wanted.end - 1));
  }

 private:
  std::uint64_t offset_of(Grade grade) const {
    return static_cast<std::uint64_t>(grade) - static_cast<std::uint64_t>(range_.min);
  }

  std::size_t slot_of(Grade grade) const {
    const std::size_t outside = grade < range_.min ? 0 : slots_.size() - 1;
    return offset_of(grade) <= range_.span() ? 1 + (offset_of(grade) >> shift_) : outside;
  }

  void add_inside(std::span<const OrderedKey> keys, OrderedKey flip) {
    std::uint64_t* bins = &slots_[1];
    const auto origin = static_cast<std::uint64_t>(range_.min);
    const int shift = shift_;
    for (const OrderedKey key : keys) {
      ++bins[(static_cast<std::uint64_t>(key ^ flip) - origin) >> shift];
    }
  }

  std::uint64_t sum(std::size_t first, std::size_t end) const {
    return std::accumulate(slots_.data() + first, slots_.data() + end, std::uint64_t{0});
  }

  std::size_t bin_of_rank(std::uint64_t rank) const {
    std::size_t slot = 1;
    for (std::uint64_t seen = slots_[0] + slots_[1]; seen <= rank && slot + 2 < slots_.size();) {
      seen += slots_[++slot];
    }
    return slot;
  }

  Stretch bins(std::size_t first, std::size_t last) const {
    const auto start_of = [this](std::uint64_t slot) {
      return static_cast<Grade>(static_cast<std::uint64_t>(range_.min) + ((slot - 1) << shift_));
    };
    const Grade max = last + 2 == slots_.size() ? range_.max : start_of(last + 1) - 1;
    return {{start_of(first), max}, sum(0, first), sum(first, last + 1)};
  }

  KeyRange range_;
  int shift_;
  std::vector<std::uint64_t> slots_;
  std::uint64_t nulls_ = 0;
};

class Narrower {
 public:
  Narrower(TableScan& scan, LeadingColumn leading)
      : scan_(scan),
        leading_(std::move(leading)),
        bin_bits_(is_clustered() ? kClusteredBinBits : kScatteredBinBits) {}

  ScanPart narrow(sort::Ranks wanted) {
    const Histogram all = count(leading_.all_grades());
    const bool nulls_first = leading_.ordering().nulls_first();
    const bool takes_nulls = wanted.overlaps(nulls_first ? 0 : all.values(), all.nulls());

    sort::Ranks wanted_values = wanted.after(nulls_first ? all.nulls() : 0);
    wanted_values.end = std::min(wanted_values.end, all.values());
    const Stretch values = wanted_values.begin < wanted_values.end
                               ? refine(all, wanted_values)
                               : Stretch{.before = wanted_values.end};
    const std::uint64_t nulls_before = nulls_first && !takes_nulls ? all.nulls() : 0;
    return {KeyWindow{leading_.column(), leading_.grades(values.grades), takes_nulls},
            wanted.after(nulls_before + values.before),
            values.rows + (takes_nulls ? all.nulls() : 0)};
  }

 private:
  bool is_clustered() const {
    ScanReader& reader = scan_.reader(0);
    reader.open(0);
    const KeyRange keys = reader.column(leading_.column()).bounds(0).keys;
    return !keys.empty() && keys.span() < leading_.all_grades().span() >> kClusteredBinBits;
  }

  Histogram count(KeyRange range) {
    std::vector<Histogram> parts(scan_.context().workers().count(), Histogram(range, bin_bits_));
    std::vector<SegmentIndex> to_read;
    for (SegmentIndex segment = 0; segment < scan_.segment_count(); ++segment) {
      const index::ColumnSummary summary = scan_.summary(segment, leading_.column());
      const bool footer_is_exact = summary.value_count == scan_.segment(segment).row_count() &&
                                   scan_.keeps_every_row(segment);
      if (!footer_is_exact ||
          !parts.front().try_add(leading_.grades(summary.keys), summary.value_count)) {
        to_read.push_back(segment);
      }
    }
    scan_.for_each_morsel(
        to_read, [&](std::size_t worker, ScanReader& reader, const Morsel& morsel) {
          const index::Segment& segment = scan_.segment(morsel.segment);
          const bool all_match = scan_.keeps_every_row(morsel.segment);
          index::ColumnReader& column = reader.column(leading_.column());
          for (const BlockNumber block : morsel.blocks) {
            const std::uint32_t rows = segment.rows_in(block);
            if (!all_match ||
                !parts[worker].try_add_header(leading_, column.bounds(block), rows, rows)) {
              parts[worker].add_block(leading_, column, block, rows, reader.matches(block));
            }
          }
          return Flow::kMore;
        });
    for (const Histogram& part : std::span(parts).subspan(1)) {
      parts.front().add(part);
    }
    return std::move(parts.front());
  }

  /// A stretch never ends between grades that tie, as the instants of one day may.
  Stretch refine(Histogram histogram, sort::Ranks wanted) {
    const std::uint64_t few_enough = 2 * (wanted.end - wanted.begin) + kSpareRows;
    for (int pass = 1;; ++pass) {
      const Stretch whole = histogram.whole();
      const Stretch found = histogram.find(wanted);
      const KeyRange closed = leading_.with_ties(found.grades);
      const bool is_last = pass == kMaxPasses || closed.covers(whole.grades);
      if (found.grades.covers(closed)) {
        if (is_last || found.rows <= few_enough || closed.span() == 0) {
          return found;
        }
      } else if (is_last || whole.rows <= few_enough) {
        return whole;
      }
      histogram = count(closed);
    }
  }

  TableScan& scan_;
  LeadingColumn leading_;
  const int bin_bits_;
};

}  // namespace

ScanPart whole_scan(const OrderJob& job) {
  return {.wanted = job.wanted, .rows = job.scan_rows()};
}

ScanPart narrow_scan(const OrderJob& job) {
  std::optional<LeadingColumn> leading = LeadingColumn::of(job);
  if (!leading || !leading->is_number() || leading->all_grades().empty()) {
    return whole_scan(job);
  }
  return Narrower(*job.scan, std::move(*leading)).narrow(job.wanted);
}

Payload choose_payload(const OrderJob& job, const ScanPart& part) {
  if (job.output == OrderOutput::kReferences) {
    return Payload::kReference;
  }
  // A scattered fetch costs about as much as carrying this many rows along.
  constexpr std::uint64_t kRowsPerFetch = 16;
  const bool few_come_out = part.wanted.end - part.wanted.begin <= part.rows / kRowsPerFetch;
  const RowShape keys_only(job, Payload::kReference);
  return few_come_out && keys_only.inputs.size() < keys_only.input_columns ? Payload::kReference
                                                                           : Payload::kColumns;
}

}  // namespace hermod::query
