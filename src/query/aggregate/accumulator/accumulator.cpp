#include "query/aggregate/accumulator/accumulator.h"

#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {

AccumulatorPtr make_accumulator(const AggregateCall& call) {
  using enum AggregateKind;
  switch (call.kind()) {
    case kCount:
      return make_count();
    case kSum:
    case kAverage:
      return make_sum(call);
    case kMin:
    case kMax:
      return is_string(call.type) ? make_best_row(call) : make_extreme(call);
    case kArgMin:
    case kArgMax:
      return make_best_row(call);
    case kSampleVariance:
    case kPopulationVariance:
    case kSampleDeviation:
    case kPopulationDeviation:
      return make_variance(call);
    case kSampleCovariance:
    case kPopulationCovariance:
    case kCorrelation:
    case kSlope:
      return make_covariance(call);
    case kContinuousQuantile:
    case kDiscreteQuantile:
      return make_quantile(call);
    case kApproximateQuantile:
      return make_quantile_sketch(call);
    case kApproximateDistinctCount:
      return make_distinct_sketch();
    case kMode:
      return make_mode(call);
    case kConcatenation:
      return make_concatenation();
  }
  return nullptr;
}

}  // namespace hermod::query
