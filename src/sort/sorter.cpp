#include "sort/sorter.h"

#include <algorithm>

#include "base/error.h"
#include "sort/group_sort.h"
#include "sort/spilled_runs.h"

namespace hermod::sort {
namespace {

/// A run may always grow this far, so that a sort makes progress when others hold the budget.
constexpr std::size_t kLeastRunBytes = std::size_t{256} * 1024;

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
    return gather(rows_, rows_.columns.size(), taken, workers_);
  }

 private:
  Batch rows_;
  Permutation order_;
  std::span<const std::uint32_t> rest_;
  Workers workers_;
  Reservation reservation_;
};

}  // namespace

Sorter::Sorter(SortRequest request, SortResources resources, KeySpread spread)
    : request_(std::move(request)),
      resources_(std::move(resources)),
      spread_(spread),
      reservation_(*resources_.memory) {}

Sorter::~Sorter() = default;

void Sorter::add(Batch batch) {
  if (batch.row_count == 0) {
    return;
  }
  batch = with_own_strings(std::move(batch));
  const std::size_t bytes = bytes_held(batch) + batch.row_count * kOrderBytesPerRow;
  const std::lock_guard lock(mutex_);
  if (!try_make_room(batch.row_count, bytes)) {
    spill();
    reservation_.force_resize(bytes);
  }
  pending_rows_ += batch.row_count;
  pending_.emplace_back(std::move(batch));
}

bool Sorter::try_make_room(std::size_t rows, std::size_t bytes) {
  if (!pending_.empty() && pending_rows_ + rows > std::min(resources_.run_rows, kMaxOrderedRows)) {
    return false;
  }
  // The rest is for the batches on their way in and out.
  const std::size_t share = resources_.memory->limit() / 4 * 3;
  if (resources_.memory->used() + bytes <= share && reservation_.try_grow(bytes)) {
    return true;
  }
  if (pending_.empty() || reservation_.bytes() + bytes <= kLeastRunBytes) {
    reservation_.force_resize(reservation_.bytes() + bytes);
    return true;
  }
  return false;
}

Permutation Sorter::order(const Batch& rows, Ranks wanted) {
  resources_.check_running();
  if (spread_ == KeySpread::kFewDistinct) {
    if (auto grouped = order_rows_by_groups(rows, request_.keys, request_.workers)) {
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
         pending_rows_);
  }
  if (spilled_ == nullptr) {
    spilled_ = std::make_unique<SpilledRuns>(request_, resources_, reservation_.bytes());
  }
  const Batch rows = concatenate(std::exchange(pending_, {}), request_.workers);
  // A row that is past the wanted ranks within its run is past them overall.
  spilled_->add_run(rows, order(rows, {0, request_.wanted.end}));
  pending_rows_ = 0;
  ++spilled_runs_;
}

BatchStreamPtr Sorter::finish() {
  if (spilled_ != nullptr) {
    spill();
    reservation_.force_resize(0);
    return spilled_->merge();
  }
  Batch rows = pending_.empty() ? Batch() : concatenate(std::move(pending_), request_.workers);
  Permutation sorted = order(rows, request_.wanted);
  return std::make_unique<SortedRows>(std::move(rows), std::move(sorted), request_,
                                      std::move(reservation_));
}

}  // namespace hermod::sort
