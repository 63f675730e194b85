#pragma once

#include "query/aggregate/accumulator/accumulator.h"

namespace hermod::query {

// What make_accumulator() chooses from. Each is in the file of its name.

AccumulatorPtr make_count();
AccumulatorPtr make_sum(const AggregateCall& call);
AccumulatorPtr make_variance(const AggregateCall& call);
AccumulatorPtr make_covariance(const AggregateCall& call);
AccumulatorPtr make_extreme(const AggregateCall& call);
AccumulatorPtr make_best_row(const AggregateCall& call);
AccumulatorPtr make_quantile(const AggregateCall& call);
AccumulatorPtr make_quantile_sketch(const AggregateCall& call);
AccumulatorPtr make_distinct_sketch();
AccumulatorPtr make_mode(const AggregateCall& call);
AccumulatorPtr make_concatenation();

}  // namespace hermod::query
