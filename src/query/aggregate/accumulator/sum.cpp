#include <array>
#include <numeric>

#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Exact for fewer than 2^32 values. Their halves are summed apart, so that nothing carries.
__int128 exact_total(std::span<const std::int64_t> values) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  std::uint64_t lows = 0;
  std::uint64_t highs = 0;
  for (const std::int64_t value : values) {
    const std::uint64_t biased = static_cast<std::uint64_t>(value) ^ kSignBit;
    lows += biased & 0xffffffff;
    highs += biased >> 32;
  }
  return (static_cast<__int128>(highs) << 32) + lows -
         static_cast<__int128>(values.size()) * kSignBit;
}

/// The total is low + wraps * 2^64, so it may leave BIGINT's range and come back: only the final
/// total can overflow, whatever the order of the rows.
struct IntegerSum {
  struct State {
    std::int64_t low;
    std::int64_t wraps : 56;
    /// Tells a total of 0 from no rows. Setting it only then spares most rows a store.
    std::uint64_t has_been_zero : 8;

    bool has_rows() const { return low != 0 || has_been_zero != 0; }
  };
  using Input = std::int64_t;

  const AggregateCall* call;

  void add(State& sum, Input value) const {
    std::int64_t low = 0;
    if (__builtin_add_overflow(sum.low, value, &low)) [[unlikely]] {
      sum.wraps += value < 0 ? -1 : 1;
    }
    if (low == 0) [[unlikely]] {
      sum.has_been_zero = 1;
    }
    sum.low = low;
  }
  State summarise(std::span<const Input> values) const {
    const __int128 total = exact_total(values);
    const auto low = static_cast<std::int64_t>(total);
    return {
        .low = low, .wraps = static_cast<std::int64_t>((total - low) >> 64), .has_been_zero = 1};
  }
  void merge(State& sum, const State& other) const {
    if (other.has_rows()) {
      add(sum, other.low);
      sum.wraps += other.wraps;
    }
  }
  ResultSlot finish(const State& sum) const {
    if (sum.wraps != 0) {
      fail(ErrorCode::kOverflow,
           "{} overflows BIGINT; for a rounded total, sum CAST({} AS DOUBLE) instead",
           to_string(*call), to_string(*call->arguments.front()));
    }
    return sum.has_rows() ? ResultSlot(sum.low) : std::nullopt;
  }
};

struct IntegerAverage {
  struct [[gnu::packed, gnu::aligned(8)]] State {
    __int128 total;
    std::int64_t count;
  };
  using Input = std::int64_t;

  Type result_type;

  void add(State& mean, Input value) const {
    mean.total += value;
    ++mean.count;
  }
  State summarise(std::span<const Input> values) const {
    return {.total = exact_total(values), .count = std::ssize(values)};
  }
  void merge(State& mean, const State& other) const {
    mean.total += other.total;
    mean.count += other.count;
  }
  ResultSlot finish(const State& mean) const {
    if (mean.count == 0) {
      return std::nullopt;
    }
    if (result_type == Type::kTimestamp) {
      return static_cast<std::int64_t>(mean.total / mean.count);
    }
    return slot_of(static_cast<double>(static_cast<long double>(mean.total) / mean.count));
  }
};

struct DoubleSumOrAverage {
  /// The count is a double too, so that one vector instruction adds to both.
  struct State {
    double total;
    double count;
  };
  using Input = double;

  AggregateKind kind;

  void add(State& sum, Input value) const { merge(sum, {.total = value, .count = 1}); }
  State summarise(std::span<const Input> values) const {
    // Independent totals, since the compiler may not reorder additions itself.
    constexpr std::size_t kLanes = 8;
    std::array<double, kLanes> totals{};
    std::size_t row = 0;
    for (; row + kLanes <= values.size(); row += kLanes) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        totals[lane] += values[row + lane];
      }
    }
    const double rest = std::accumulate(values.begin() + row, values.end(), 0.0);
    return {.total = std::accumulate(totals.begin(), totals.end(), rest),
            .count = static_cast<double>(values.size())};
  }
  void merge(State& sum, const State& other) const {
    sum.total += other.total;
    sum.count += other.count;
  }
  ResultSlot finish(const State& sum) const {
    if (sum.count == 0) {
      return std::nullopt;
    }
    return slot_of(kind == AggregateKind::kSum ? sum.total : sum.total / sum.count);
  }
};

}  // namespace

AccumulatorPtr make_sum(const AggregateCall& call) {
  if (call.arguments.front()->type == Type::kDouble) {
    return make_fixed_accumulator(call.type, DoubleSumOrAverage{call.kind()});
  }
  if (call.kind() == AggregateKind::kAverage) {
    return make_fixed_accumulator(call.type, IntegerAverage{call.type});
  }
  return make_fixed_accumulator(call.type, IntegerSum{&call});
}

}  // namespace hermod::query
