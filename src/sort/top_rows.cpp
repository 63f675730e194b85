#include "sort/top_rows.h"

#include <algorithm>
#include <numeric>

#include "sort/bisect.h"
#include "sort/order_rows.h"

namespace hermod::sort {
namespace {

/// Negative for a row that comes before the bar, 0 for a tie.
using Verdict = std::int8_t;

Verdict verdict_of(std::weak_ordering order) {
  return static_cast<Verdict>(static_cast<int>(std::is_gt(order)) -
                              static_cast<int>(std::is_lt(order)));
}

template <typename T, typename ToKey>
void judge_keys(const Vector& column, OrderedKey bar, Ordering ordering, Verdict* verdicts,
                const ToKey& to_key) {
  const int sign = ordering.descending() ? -1 : 1;
  for (const T value : std::span(column.values<T>(), column.size())) {
    const OrderedKey key = to_key(value);
    *verdicts++ =
        static_cast<Verdict>(sign * (static_cast<int>(key > bar) - static_cast<int>(key < bar)));
  }
}

/// Labels are doubled, so that a string between two terms has a key as well.
void judge_labels(const Vector& column, std::string_view bar, Ordering ordering,
                  Verdict* verdicts) {
  const Dictionary& terms = *column.dictionary();
  const Label above =
      first_failing(Label{0}, terms.size(), [&](Label label) { return terms.term(label) < bar; });
  const bool is_term = above < terms.size() && terms.term(above) == bar;
  judge_keys<Label>(column, OrderedKey{2} * above - (is_term ? 0 : 1), ordering, verdicts,
                    [](Label label) { return OrderedKey{2} * label; });
}

/// compare_values of every row with the one of `bar`.
Buffer<Verdict> judge(const Vector& column, const Vector& bar, Ordering ordering) {
  constexpr std::size_t kRowsWorthALookUp = 32;
  const Verdict null_against_value = ordering.nulls_first() ? -1 : 1;
  Buffer<Verdict> verdicts(column.size());
  if (bar.is_null(0)) {
    std::fill(verdicts.begin(), verdicts.end(), -null_against_value);
  } else if (column.type() == Type::kDouble) {
    judge_keys<double>(column, key_of_slot(Type::kDouble, bar.slot_at(0)), ordering,
                       verdicts.data(), [](double value) { return key_of_double(value); });
  } else if (!is_string(column.type())) {
    judge_keys<std::int64_t>(column, bar.slot_at(0), ordering, verdicts.data(),
                             [](std::int64_t value) { return value; });
  } else if (column.dictionary() != nullptr && column.size() >= kRowsWorthALookUp) {
    judge_labels(column, bar.string_at(0), ordering, verdicts.data());
  } else {
    for (std::size_t row = 0; row < column.size(); ++row) {
      verdicts[row] = verdict_of(compare_values(column, row, bar, 0, ordering));
    }
  }
  if (const std::uint8_t* nulls = column.nulls()) {
    const Verdict of_null = bar.is_null(0) ? Verdict{0} : null_against_value;
    for (std::size_t row = 0; row < column.size(); ++row) {
      verdicts[row] = nulls[row] != 0 ? of_null : verdicts[row];
    }
  }
  return verdicts;
}

Buffer<std::uint32_t> rows_below(const Buffer<Verdict>& verdicts, Verdict limit) {
  Verdict least = limit;
  for (const Verdict verdict : verdicts) {
    least = std::min(least, verdict);
  }
  Buffer<std::uint32_t> rows;
  for (std::uint32_t row = 0; least < limit && row < verdicts.size(); ++row) {
    if (verdicts[row] < limit) {
      rows.push_back(row);
    }
  }
  return rows;
}

Buffer<std::uint32_t> all_rows(std::size_t count) {
  Buffer<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return rows;
}

Buffer<std::uint32_t> rows_before(const Batch& rows, const Batch& bar, SortKeys keys) {
  Buffer<Verdict> verdicts(rows.row_count, 0);
  for (const SortKey& key : keys) {
    if (std::memchr(verdicts.data(), 0, verdicts.size()) == nullptr) {
      break;
    }
    const Buffer<Verdict> next =
        judge(rows.columns[key.column], bar.columns[key.column], key.ordering);
    for (std::size_t row = 0; row < rows.row_count; ++row) {
      verdicts[row] = verdicts[row] == 0 ? next[row] : verdicts[row];
    }
  }
  return rows_below(verdicts, 0);
}

}  // namespace

Buffer<std::uint32_t> TopRows::screen(const Vector& leading_key) const {
  if (!bar_) {
    return all_rows(leading_key.size());
  }
  const SortKey& key = keys_.front();
  const Verdict limit = keys_.size() == 1 ? 0 : 1;
  return rows_below(judge(leading_key, bar_->columns[key.column], key.ordering), limit);
}

Batch TopRows::contenders(const Batch& rows) const {
  if (rows.row_count == 0) {
    return {};
  }
  Batch better = bar_ ? rows.take(rows_before(rows, *bar_, keys_)) : rows;
  if (better.row_count > limit_) {
    better = better.take(order_rows(better, keys_, Workers(), {0, limit_}));
  }
  return with_own_strings(std::move(better));
}

void TopRows::add(Batch contenders) {
  if (contenders.row_count == 0) {
    return;
  }
  kept_rows_ += contenders.row_count;
  bytes_ += bytes_held(contenders);
  kept_.emplace_back(std::move(contenders));
  is_cut_ = false;
  if (kept_rows_ >= (bar_ ? 2 * limit_ : limit_)) {
    cut();
  }
}

void TopRows::cut() {
  if (std::exchange(is_cut_, true)) {
    return;
  }
  const Batch all = concatenate(std::exchange(kept_, {}));
  Batch first = with_own_strings(all.take(order_rows(all, keys_, Workers(), {0, limit_})));
  if (first.row_count == limit_) {
    bar_ = first.slice(limit_ - 1, 1);
  }
  kept_rows_ = first.row_count;
  bytes_ = bytes_held(first);
  kept_.emplace_back(std::move(first));
}

Batch TopRows::sorted() {
  cut();
  return kept_.empty() ? Batch() : kept_.front().batch;
}

}  // namespace hermod::sort
