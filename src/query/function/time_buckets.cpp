#include "query/function/time_buckets.h"

#include <algorithm>

#include "query/expression/kernel.h"
#include "query/function/divisor.h"
#include "sort/key_kernels.h"

namespace hermod::query {
namespace {

class FixedBuckets {
 public:
  FixedBuckets(std::int64_t width, Timestamp origin)
      : width_(width), first_start_(width_.divide(since_earliest(origin)).remainder) {}

  Timestamp start_of(Timestamp time) const {
    const std::uint64_t into_bucket = width_.divide(since_earliest(time) - first_start_).remainder;
    return since_earliest(time) < first_start_
               ? kEarliestTime
               : static_cast<Timestamp>(static_cast<std::uint64_t>(time) - into_bucket);
  }

 private:
  static std::uint64_t since_earliest(Timestamp time) {
    return static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(kEarliestTime);
  }

  Divisor width_;
  std::uint64_t first_start_;
};

/// Rows mostly arrive in the order of time, so a whole run often shares one bucket.
template <typename StartOf>
void fill_starts(std::span<const Timestamp> times, Timestamp* out, const StartOf& start_of) {
  constexpr std::size_t kRunRows = 128;
  for (std::size_t first = 0; first < times.size(); first += kRunRows) {
    const auto run = times.subspan(first, std::min(kRunRows, times.size() - first));
    const KeyRange range = sort::range_with({}, run);
    if (const Timestamp start = start_of(range.min); start == start_of(range.max)) {
      std::fill_n(out + first, run.size(), start);
    } else {
      std::transform(run.begin(), run.end(), out + first, start_of);
    }
  }
}

}  // namespace

Kernel fixed_bucket_kernel(std::size_t argument, std::int64_t width, Timestamp origin) {
  return [argument, buckets = FixedBuckets(width, origin)](Arguments arguments) {
    Vector result = result_for(Type::kTimestamp, arguments);
    fill_starts({arguments[argument].values<Timestamp>(), result.size()},
                result.mutable_values<Timestamp>(),
                [buckets](Timestamp time) { return buckets.start_of(time); });
    clear_under_nulls(result);
    return result;
  };
}

Kernel calendar_bucket_kernel(std::size_t argument, std::function<Timestamp(Timestamp)> start_of) {
  return [argument, start_of = std::move(start_of)](Arguments arguments) {
    Vector result = result_for(Type::kTimestamp, arguments);
    fill_starts({arguments[argument].values<Timestamp>(), result.size()},
                result.mutable_values<Timestamp>(), start_of);
    clear_under_nulls(result);
    return result;
  };
}

}  // namespace hermod::query
