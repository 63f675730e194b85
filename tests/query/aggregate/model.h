#pragma once

#include <vector>

#include "harness.h"

namespace hermod::query {

/// What aggregate() must return, by the definitions, with a std::map. Keys, arguments and filters
/// must be bare columns, and the sketches few enough values to be exact.
std::vector<Row> aggregate_by_definition(const Table& table, const AggregateRequest& request);

/// Equal but for the rounding of doubles.
void expect_same_rows(const std::vector<Row>& actual, const std::vector<Row>& expected);

}  // namespace hermod::query
