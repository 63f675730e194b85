#include "sort/run_merger.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>

#include "sort/batches.h"
#include "sort/order_rows.h"

namespace hermod::sort {
namespace {

/// A window of this many rows is merged within a core's cache.
constexpr std::size_t kWindowRows = 16 * 1024;

/// A run and the rows that have been read from it but not yet merged.
struct Cursor {
  bool has_ended() const { return run.rows == nullptr; }

  void fill(std::size_t rows) {
    while (!has_ended() && buffered_rows < rows) {
      std::vector<Batch> batches = run.rows->next(rows - buffered_rows);
      if (batches.empty()) {
        run.rows = nullptr;
      }
      for (Batch& batch : batches) {
        buffered_rows += batch.row_count;
        buffer.emplace_back(std::move(batch));
      }
    }
  }

  std::size_t number = 0;
  Run run;
  std::deque<BatchSlice> buffer;
  std::size_t buffered_rows = 0;
};

/// A row up to which all runs have been read.
struct Frontier {
  Batch batch;
  std::size_t run_number = 0;

  std::size_t row() const { return batch.row_count - 1; }
};

/// The next stretch of the output: the rows of every run up to a frontier, run after run.
struct Window {
  std::vector<BatchSlice> slices;
  std::size_t row_count = 0;
  std::size_t run_count = 0;
  Ranks wanted;
};

/// Cutting a window takes a binary search in each run; merging it needs nothing outside it. So one
/// worker reads and cuts while the others merge, and no comparison goes through a heap.
class RunMerger final : public BatchStream {
 public:
  RunMerger(std::vector<Run> runs, SortRequest request) : request_(std::move(request)) {
    for (std::size_t number = 0; number < runs.size(); ++number) {
      (runs[number].floor ? waiting_ : active_).push_back({number, std::move(runs[number])});
    }
    std::sort(waiting_.begin(), waiting_.end(), [&](const Cursor& left, const Cursor& right) {
      return std::is_lt(
          compare_values(*left.run.floor, 0, *right.run.floor, 0, leading().ordering));
    });
  }

  std::vector<Batch> next(std::size_t rows) override {
    std::vector<std::vector<Batch>> merged(std::max<std::size_t>(1, rows / kWindowRows));
    const std::size_t window_rows = std::clamp(rows, kBatchRows, kWindowRows);
    std::mutex mutex;
    std::size_t windows = 0;
    std::size_t rows_cut = 0;
    request_.workers.for_each(merged.size(), [&](std::size_t /*task*/, std::size_t /*worker*/) {
      std::unique_lock lock(mutex);
      Window window = rows_cut <= rows ? cut_wanted_window(window_rows) : Window();
      rows_cut += window.row_count;
      std::vector<Batch>& result = merged[windows++];
      lock.unlock();
      result = merge(std::move(window));
    });
    std::vector<Batch> batches;
    for (std::vector<Batch>& some : merged) {
      std::move(some.begin(), some.end(), std::back_inserter(batches));
    }
    return batches;
  }

 private:
  const SortKey& leading() const { return request_.keys.front(); }

  /// Whether a row of a run goes out no later than the frontier.
  bool is_within(const Batch& batch, std::size_t row, std::size_t run_number,
                 const Frontier& frontier) const {
    const auto order = compare_rows(batch, row, frontier.batch, frontier.row(), request_.keys);
    return std::is_lt(order) || (std::is_eq(order) && run_number <= frontier.run_number);
  }

  /// The first of the last rows read from the runs that go on; if none does, the very last row.
  std::optional<Frontier> find_frontier() const {
    const bool all_ended = std::all_of(active_.begin(), active_.end(),
                                       [](const Cursor& cursor) { return cursor.has_ended(); });
    std::optional<Frontier> frontier;
    for (const Cursor& cursor : active_) {
      if (cursor.has_ended() && !all_ended) {
        continue;
      }
      const Batch& last = cursor.buffer.back().batch;
      if (!frontier || is_within(last, last.row_count - 1, cursor.number, *frontier) != all_ended) {
        frontier = {last, cursor.number};
      }
    }
    return frontier;
  }

  /// Starts the waiting runs that may have rows within the frontier, or with none, the next run.
  bool start_runs(const std::optional<Frontier>& frontier) {
    const auto is_due = [&](const Cursor& cursor) {
      if (!frontier) {
        return active_.empty();
      }
      return std::is_lteq(compare_values(*cursor.run.floor, 0,
                                         frontier->batch.columns[leading().column], frontier->row(),
                                         leading().ordering));
    };
    const std::size_t before = active_.size();
    for (; !waiting_.empty() && is_due(waiting_.front()); waiting_.pop_front()) {
      const auto place = std::partition_point(active_.begin(), active_.end(), [&](auto& cursor) {
        return cursor.number < waiting_.front().number;
      });
      active_.insert(place, std::move(waiting_.front()));
    }
    return active_.size() > before;
  }

  std::optional<Frontier> read_ahead(std::size_t window_rows) {
    std::optional<Frontier> frontier;
    do {
      for (Cursor& cursor : active_) {
        cursor.fill(1 + window_rows / active_.size());
      }
      std::erase_if(active_, [](const Cursor& cursor) { return cursor.buffer.empty(); });
      frontier = find_frontier();
    } while (start_runs(frontier));
    return frontier;
  }

  void move_rows(Cursor& cursor, const Frontier& frontier, Window& window) const {
    const std::size_t before = window.row_count;
    while (!cursor.buffer.empty()) {
      BatchSlice& slice = cursor.buffer.front();
      const std::size_t count = count_leading(slice, [&](std::size_t row) {
        return is_within(slice.batch, row, cursor.number, frontier);
      });
      window.row_count += count;
      if (count < slice.count) {
        if (count > 0) {
          window.slices.push_back(slice.split_off(count));
        }
        break;
      }
      window.slices.push_back(std::move(slice));
      cursor.buffer.pop_front();
    }
    cursor.buffered_rows -= window.row_count - before;
    window.run_count += window.row_count > before ? 1 : 0;
  }

  /// Windows before the wanted ranks are only counted. Empty at the end.
  Window cut_wanted_window(std::size_t window_rows) {
    while (request_.wanted.begin < request_.wanted.end) {
      const std::optional<Frontier> frontier = read_ahead(window_rows);
      if (!frontier) {
        break;
      }
      Window window{.wanted = request_.wanted};
      for (Cursor& cursor : active_) {
        move_rows(cursor, *frontier, window);
      }
      request_.wanted = request_.wanted.after(window.row_count);
      if (window.wanted.begin < window.row_count) {
        return window;
      }
    }
    return {};
  }

  std::vector<Batch> merge(Window window) const {
    if (window.run_count > 1) {
      return reorder(std::move(window.slices), request_.keys, request_.output_columns,
                     [&](const Batch& keys) {
                       return order_rows(keys, request_.keys, Workers(), window.wanted);
                     });
    }
    std::vector<Batch> batches;
    for (BatchSlice& slice : window.slices) {
      const std::size_t end = std::min<std::uint64_t>(window.wanted.end, slice.count);
      if (window.wanted.begin < end) {
        slice.batch.columns.resize(request_.output_columns);
        batches.push_back(
            slice.batch.slice(slice.first + window.wanted.begin, end - window.wanted.begin));
      }
      window.wanted = window.wanted.after(slice.count);
    }
    return batches;
  }

  /// Its ranks count from the next window.
  SortRequest request_;
  /// By number.
  std::deque<Cursor> active_;
  /// By floor.
  std::deque<Cursor> waiting_;
};

}  // namespace

BatchStreamPtr merge_runs(std::vector<Run> runs, SortRequest request) {
  return std::make_unique<RunMerger>(std::move(runs), std::move(request));
}

}  // namespace hermod::sort
