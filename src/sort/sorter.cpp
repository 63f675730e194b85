#include "sort/sorter.h"

#include <algorithm>

#include "base/error.h"
#include "sort/group_sort.h"
#include "sort/spilled_runs.h"

namespace hermod::sort {
namespace {

/// A run may always grow this far, so that a sort makes progress when others hold the budget.
constexpr std::size_t kLeastRunBytes = std::size_t{256} * 1024;

/// The rest is for the batches on their way in and out.
std::size_t share_of(const MemoryBudget& memory) {
  return memory.limit() / 4 * 3;
}

TiedRows tied_rows_of(const Batch& rows, const SortRequest& request) {
  for (std::size_t column = 0; column < std::min(request.output_columns, rows.columns.size());
       ++column) {
    // 0 ties with -0.
    if (rows.columns[column].type() == Type::kDouble ||
        std::ranges::count(request.keys, column, &SortKey::column) == 0) {
      return TiedRows::kDistinct;
    }
  }
  return TiedRows::kAlike;
}

/// Rows in memory, gathered as they are asked for.
class SortedRows final : public BatchStream {
 public:
  SortedRows(Batch rows, Permutation order, const SortRequest& request, Reservation reservation)
      : rows_(std::move(rows)),
        order_(std::move(order)),
        rest_(order_),
        workers_(request.workers),
        reservation_(std::move(reservation)) {
    rows_.columns.resize(request.output_columns);
  }

  std::vector<Batch> next(std::size_t rows) override {
    const auto taken = rest_.first(std::min(std::max(rows, kBatchRows), rest_.size()));
    rest_ = rest_.subspan(taken.size());
    std::vector<Batch> batches = gather(rows_, rows_.columns.size(), taken, workers_);
    if (rest_.empty()) {
      rows_ = {};
    }
    return batches;
  }

 private:
  Batch rows_;
  Permutation order_;
  std::span<const std::uint32_t> rest_;
  Workers workers_;
  Reservation reservation_;
};

/// Rows that are in order already.
class GatheredRows final : public BatchStream {
 public:
  GatheredRows(std::vector<Batch> batches, Reservation reservation)
      : batches_(std::move(batches)), reservation_(std::move(reservation)) {}

  std::vector<Batch> next(std::size_t /*rows*/) override { return std::exchange(batches_, {}); }

 private:
  std::vector<Batch> batches_;
  Reservation reservation_;
};

}  // namespace

Sorter::Sorter(SortRequest request, SortResources resources, KeySpread spread)
    : request_(std::move(request)),
      resources_(std::move(resources)),
      spread_(spread),
      reservation_(*resources_.memory),
      pending_(share_of(*resources_.memory), request_.workers) {}

Sorter::~Sorter() = default;

void Sorter::add(Batch batch) {
  if (batch.row_count == 0) {
    return;
  }
  batch = with_own_strings(std::move(batch));
  std::size_t bytes = bytes_held(batch) + batch.row_count * kOrderBytesPerRow;
  const std::lock_guard lock(mutex_);
  bytes += count_new_terms(batch);
  if (!try_make_room(batch.row_count, bytes)) {
    spill();
    counted_terms_.clear();
    reservation_.force_resize(bytes);
  }
  pending_.add(std::move(batch), bytes);
}

std::size_t Sorter::count_new_terms(const Batch& batch) {
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) {
    if (column.dictionary() == nullptr) {
      continue;
    }
    std::size_t& counted = counted_terms_[column.dictionary()];
    const std::size_t terms = std::min(column.size(), column.dictionary()->size() - counted);
    counted += terms;
    bytes += terms > 0 ? terms * typical_term_bytes(column) : 0;
  }
  return bytes;
}

bool Sorter::try_make_room(std::size_t rows, std::size_t bytes) {
  const bool is_first = pending_.row_count() == 0;
  if (!is_first && pending_.row_count() + rows > std::min(resources_.run_rows, kMaxOrderedRows)) {
    return false;
  }
  if (resources_.memory->used() + bytes <= share_of(*resources_.memory) &&
      reservation_.try_grow(bytes)) {
    return true;
  }
  if (is_first || reservation_.bytes() + bytes <= kLeastRunBytes) {
    reservation_.force_resize(reservation_.bytes() + bytes);
    return true;
  }
  return false;
}

Permutation Sorter::order(const Batch& rows, Ranks wanted) {
  resources_.check_running();
  if (spread_ == KeySpread::kFewDistinct) {
    if (auto grouped = order_rows_by_groups(rows, request_.keys, request_.workers,
                                            tied_rows_of(rows, request_))) {
      return keep_ranks(std::move(*grouped), wanted);
    }
    spread_ = KeySpread::kAny;
  }
  return order_rows(rows, request_.keys, request_.workers, wanted);
}

void Sorter::spill() {
  if (resources_.spill_directory.empty()) {
    fail(ErrorCode::kMemoryLimit,
         "A sort ran out of memory at {} rows and has no directory to spill to. Sort fewer rows or "
         "columns, or raise the memory option.",
         pending_.row_count());
  }
  if (spilled_ == nullptr) {
    spilled_ = std::make_unique<SpilledRuns>(request_, resources_, reservation_.bytes());
  }
  const Batch rows = pending_.take();
  // A row that is past the wanted ranks within its run is past them overall.
  spilled_->add_run(rows, order(rows, {0, request_.wanted.end}));
  ++spilled_runs_;
}

BatchStreamPtr Sorter::finish() {
  counted_terms_.clear();
  if (spilled_ != nullptr) {
    spill();
    reservation_.force_resize(0);
    return spilled_->merge();
  }
  if (std::vector<BatchSlice> few = pending_.take_if_few(); !few.empty()) {
    const auto order_wanted = [this](const Batch& keys) { return order(keys, request_.wanted); };
    return std::make_unique<GatheredRows>(
        reorder(std::move(few), request_.keys, request_.output_columns, order_wanted),
        std::move(reservation_));
  }
  Batch rows = pending_.take();
  Permutation sorted = order(rows, request_.wanted);
  return std::make_unique<SortedRows>(std::move(rows), std::move(sorted), request_,
                                      std::move(reservation_));
}

}  // namespace hermod::sort
