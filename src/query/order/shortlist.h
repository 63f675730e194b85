#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "query/order/leading_column.h"

namespace hermod::query {

struct GradedRow {
  Grade grade = 0;
  RowRef row;
};

/// The `limit` rows with the best grades, and all that tie with the last of them: the winners of a
/// top-n are among these, whatever their other keys.
class Shortlist {
 public:
  explicit Shortlist(std::size_t limit) : limit_(limit) {}

  /// No row with a greater grade can get on the list.
  Grade cutoff() const { return cutoff_; }
  /// Whether ties have made it so long that the other keys should decide.
  bool is_crowded() const { return rows_.size() > 2 * limit_ + index::kBlockRows; }

  void add(std::span<const GradedRow> rows) { rows_.insert(rows_.end(), rows.begin(), rows.end()); }

  /// Drops the rows that no longer belong.
  void trim() {
    if (rows_.size() < limit_ || rows_.size() == trimmed_size_) {
      return;
    }
    const auto last = rows_.begin() + static_cast<std::ptrdiff_t>(limit_ - 1);
    std::nth_element(rows_.begin(), last, rows_.end(),
                     [](GradedRow left, GradedRow right) { return left.grade < right.grade; });
    cutoff_ = last->grade;
    const auto is_beaten = [this](GradedRow row) { return row.grade > cutoff_; };
    rows_.erase(std::remove_if(last, rows_.end(), is_beaten), rows_.end());
    trimmed_size_ = rows_.size();
  }

  /// Starts afresh.
  std::vector<RowRef> take() {
    std::vector<RowRef> taken;
    for (const GradedRow& each : rows_) {
      taken.push_back(each.row);
    }
    *this = Shortlist(limit_);
    return taken;
  }

 private:
  std::size_t limit_;
  Grade cutoff_ = kMaxKey;
  std::vector<GradedRow> rows_;
  std::size_t trimmed_size_ = 0;
};

}  // namespace hermod::query
