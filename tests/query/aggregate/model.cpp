#include "model.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace hermod::query {
namespace {

using enum AggregateKind;

long double number_of(const Value& value) {
  return value.type() == Type::kDouble ? value.as_double() : static_cast<long double>(value.slot());
}

Value value_of(Type type, long double number) {
  return type == Type::kDouble ? Value::real(static_cast<double>(number))
                               : Value::of_slot(type, static_cast<std::int64_t>(number));
}

long double total_of(const std::vector<Row>& rows) {
  long double total = 0;
  for (const Row& row : rows) {
    total += number_of(row[0]);
  }
  return total;
}

Value spread_of(AggregateKind kind, const std::vector<Row>& rows) {
  const bool is_sample = kind == kSampleVariance || kind == kSampleDeviation;
  if (is_sample && rows.size() == 1) {
    return Value::null(Type::kDouble);
  }
  const long double mean = total_of(rows) / rows.size();
  long double squares = 0;
  for (const Row& row : rows) {
    squares += std::pow(number_of(row[0]) - mean, 2);
  }
  const long double variance = squares / (rows.size() - (is_sample ? 1 : 0));
  const bool is_variance = kind == kSampleVariance || kind == kPopulationVariance;
  return value_of(Type::kDouble, is_variance ? variance : std::sqrt(variance));
}

Value interpolated(const AggregateCall& call, const std::vector<Row>& sorted) {
  const double position = call.fraction * static_cast<double>(sorted.size() - 1);
  const long double low = number_of(sorted[static_cast<std::size_t>(position)][0]);
  const long double high = number_of(sorted[static_cast<std::size_t>(std::ceil(position))][0]);
  const long double step = (high - low) * (position - std::floor(position));
  return value_of(call.type, low + (call.type == Type::kDouble ? step : std::round(step)));
}

/// `rows` are the arguments in the rows that the call takes.
Value result_of(const AggregateCall& call, std::vector<Row> rows) {
  std::ranges::sort(rows, row_precedes);
  if (call.duplicates == Duplicates::kDropped || call.kind() == kApproximateDistinctCount) {
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  }
  if (call.kind() == kCount || call.kind() == kApproximateDistinctCount) {
    return Value::bigint(std::ssize(rows));
  }
  if (rows.empty()) {
    return Value::null(call.type);
  }
  const auto by_rank = [](const Row& left, const Row& right) {
    return precedes(left[1], right[1]);
  };
  switch (call.kind()) {
    case kSum:
      return value_of(call.type, total_of(rows));
    case kAverage:
      return value_of(call.type, total_of(rows) / rows.size());
    case kMin:
      return rows.front()[0];
    case kMax:
      return rows.back()[0];
    case kArgMin:
      return std::ranges::min_element(rows, by_rank)->front();
    case kArgMax:
      return std::ranges::max_element(rows, by_rank)->front();
    case kContinuousQuantile:
      return interpolated(call, rows);
    case kDiscreteQuantile:
    case kApproximateQuantile: {
      const double rank = std::ceil(call.fraction * static_cast<double>(rows.size()));
      return rows[static_cast<std::size_t>(std::max(rank, 1.0)) - 1][0];
    }
    default:
      return spread_of(call.kind(), rows);
  }
}

Row values_at(const std::vector<ExpressionPtr>& columns, const Batch& batch, std::size_t row) {
  Row values;
  for (const ExpressionPtr& column : columns) {
    values.push_back(batch.columns[inputs_of(*column).front()].value_at(row));
  }
  return values;
}

bool same_value(const Value& left, const Value& right) {
  if (left == right) {
    return true;
  }
  const bool are_doubles = left.type() == Type::kDouble && right.type() == Type::kDouble;
  return are_doubles && !left.is_null() && !right.is_null() &&
         std::abs(left.as_double() - right.as_double()) <= 1e-9 * (1 + std::abs(right.as_double()));
}

}  // namespace

std::vector<Row> aggregate_by_definition(const Table& table, const AggregateRequest& request) {
  using RowsOfEachCall = std::vector<std::vector<Row>>;
  std::map<Row, RowsOfEachCall, decltype(&row_precedes)> groups(row_precedes);
  if (request.keys.empty()) {
    groups.try_emplace(Row(), request.calls.size());
  }
  for (const Batch& batch : table.batches) {
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      RowsOfEachCall& group =
          groups.try_emplace(values_at(request.keys, batch, row), request.calls.size())
              .first->second;
      for (std::size_t index = 0; index < request.calls.size(); ++index) {
        const AggregateCall& call = request.calls[index];
        Row arguments = values_at(call.arguments, batch, row);
        const bool passes =
            !call.filter || batch.columns[call.filter->input].value_at(row) == Value::boolean(true);
        if (passes && std::ranges::none_of(arguments, &Value::is_null)) {
          group[index].push_back(std::move(arguments));
        }
      }
    }
  }
  std::vector<Row> results;
  for (auto& [keys, group] : groups) {
    Row& result = results.emplace_back(keys);
    for (std::size_t index = 0; index < request.calls.size(); ++index) {
      result.push_back(result_of(request.calls[index], std::move(group[index])));
    }
  }
  return results;
}

void expect_same_rows(const std::vector<Row>& actual, const std::vector<Row>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t row = 0; row < actual.size(); ++row) {
    if (!std::ranges::equal(actual[row], expected[row], same_value)) {
      ASSERT_EQ(actual[row], expected[row]) << "in row " << row;
    }
  }
}

}  // namespace hermod::query
