#include "sort/prefix_sort.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace hermod::sort {
namespace {

/// Small groups are sorted together, up to what fits a core's cache.
constexpr std::size_t kPieceRows = std::size_t{16} * 1024;

/// Whole groups that follow each other, sorted by one worker.
struct PrefixPiece {
  BatchStreamPtr sorted;
  /// Read from `sorted` by that worker, while the rows were in its cache.
  std::vector<Batch> ready;
};

class PrefixSorter final : public BatchStream {
 public:
  PrefixSorter(BatchStreamPtr input, std::size_t prefix_keys, SortRequest request,
               SortResources resources)
      : input_(std::move(input)),
        request_(std::move(request)),
        prefix_(SortKeys(request_.keys).first(prefix_keys)),
        resources_(std::move(resources)) {}

  std::vector<Batch> next(std::size_t rows) override {
    while (!pieces_.empty() || sort_pieces(rows)) {
      PrefixPiece& piece = pieces_.front();
      std::vector<Batch> batches =
          piece.ready.empty() ? piece.sorted->next(rows) : std::exchange(piece.ready, {});
      if (!batches.empty()) {
        return batches;
      }
      pieces_.pop_front();
    }
    return {};
  }

 private:
  bool has_input(std::size_t rows) {
    if (buffer_.empty()) {
      for (Batch& batch : input_->next(rows)) {
        buffer_.emplace_back(std::move(batch));
      }
    }
    return !buffer_.empty();
  }

  /// Moves the first rows of the buffer's first slice to a sorter, and returns them.
  Batch move_rows(std::size_t count, Sorter& sorter) {
    const BatchSlice front = buffer_.front().split_off(count);
    if (buffer_.front().count == 0) {
      buffer_.pop_front();
    }
    Batch batch = front.batch.slice(front.first, count);
    sorter.add(batch);
    request_.wanted = request_.wanted.after(count);
    rows_cut_ += count;
    return batch;
  }

  /// At least `rows` rows, and on to the end of the last one's group. Null at the end.
  std::unique_ptr<Sorter> cut_piece(std::size_t rows) {
    if (request_.wanted.begin >= request_.wanted.end || !has_input(rows)) {
      return nullptr;
    }
    auto sorter = std::make_unique<Sorter>(request_, resources_);
    Batch last;
    for (std::size_t taken = 0; taken < rows && has_input(rows); taken += last.row_count) {
      last = move_rows(buffer_.front().count, *sorter);
    }
    while (has_input(rows)) {
      const BatchSlice& slice = buffer_.front();
      const std::size_t tied = count_leading(slice, [&](std::size_t row) {
        return std::is_eq(compare_rows(slice.batch, row, last, last.row_count - 1, prefix_));
      });
      if (tied == 0) {
        break;
      }
      move_rows(tied, *sorter);
    }
    return sorter;
  }

  /// One worker reads and cuts while the others sort. False at the end.
  bool sort_pieces(std::size_t rows) {
    constexpr std::size_t kPiecesPerWorker = 4;
    const std::size_t tasks =
        std::clamp<std::size_t>(rows / kPieceRows, 1, request_.workers.count() * kPiecesPerWorker);
    std::mutex mutex;
    const std::uint64_t enough_rows = rows_cut_ + rows;
    request_.workers.for_each(tasks, [&](std::size_t /*task*/, std::size_t /*worker*/) {
      std::unique_lock lock(mutex);
      const bool is_crowded = resources_.memory->used() > resources_.memory->limit() / 4;
      const bool has_enough = rows_cut_ >= enough_rows && pieces_.size() >= tasks / 2;
      if ((is_crowded || has_enough) && !pieces_.empty()) {
        return;
      }
      const std::unique_ptr<Sorter> sorter = cut_piece(std::clamp(rows, kBatchRows, kPieceRows));
      if (sorter == nullptr) {
        return;
      }
      PrefixPiece& piece = pieces_.emplace_back();
      lock.unlock();
      piece.sorted = sorter->finish();
      piece.ready = piece.sorted->next(rows);
    });
    return !pieces_.empty();
  }

  const BatchStreamPtr input_;
  /// Its ranks count from the buffer's first row.
  SortRequest request_;
  const SortKeys prefix_;
  const SortResources resources_;
  std::deque<BatchSlice> buffer_;
  std::deque<PrefixPiece> pieces_;
  std::uint64_t rows_cut_ = 0;
};

}  // namespace

BatchStreamPtr sort_within_prefix(BatchStreamPtr input, std::size_t prefix_keys,
                                  SortRequest request, SortResources resources) {
  return std::make_unique<PrefixSorter>(std::move(input), prefix_keys, std::move(request),
                                        std::move(resources));
}

}  // namespace hermod::sort
