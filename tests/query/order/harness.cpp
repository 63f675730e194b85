#include "query/order/harness.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "query/expression/build.h"
#include "query/expression/evaluator.h"
#include "query/operator/values.h"
#include "query/scan/scan_operator.h"
#include "query/scan/scan_request.h"
#include "sort/random_rows.h"

namespace hermod::query {
namespace {

Batch finish(std::vector<VectorBuilder>& builders) {
  Batch batch{.row_count = builders.front().size()};
  for (VectorBuilder& builder : builders) {
    batch.columns.push_back(builder.finish());
  }
  return batch;
}

}  // namespace

bool Ordered::used(OrderStrategy strategy) const {
  return description.find(name_of(strategy)) != std::string::npos;
}

TestTable::TestTable(const std::vector<Type>& types, std::vector<SortColumn> order)
    : types_(types), workshop_(types) {
  workshop_.order = std::move(order);
}

void TestTable::add_segment(const Batch& rows, std::size_t deleted_stride) {
  index::test::Rows values(rows.row_count);
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    for (const Vector& each : rows.columns) {
      values[row].push_back(each.value_at(row));
    }
  }
  index::test::Sample sample = workshop_.build(values);
  auto deleted = std::make_shared<index::RowSet>();
  for (index::RowNumber row = 0; row < rows.row_count; ++row) {
    if (deleted_stride != 0 && row % deleted_stride == 0) {
      deleted->insert(row);
    } else {
      live_.push_back(std::move(sample.rows[row]));
    }
  }
  segments_.push_back({.id = segments_.size(), .segment = sample.segment, .deleted = deleted});
}

ExpressionPtr TestTable::column(std::size_t number) const {
  return make_input(number, types_[number], fmt::format("c{}", number));
}

Batch TestTable::matching_rows(const OrderQuery& query) const {
  std::vector<VectorBuilder> builders(types_.begin(), types_.end());
  for (const index::test::Row& row : live_) {
    for (std::size_t each = 0; each < row.size(); ++each) {
      builders[each].add(row[each]);
    }
  }
  const Batch all = finish(builders);
  return query.filter ? Evaluator(query.filter).filter(all) : all;
}

Batch TestTable::expected(const OrderQuery& query) const {
  const Batch rows = matching_rows(query);
  Batch key_values{.row_count = rows.row_count};
  std::vector<sort::SortKey> keys;
  for (const OrderKey& key : query.request.keys) {
    keys.push_back({keys.size(), key.ordering});
    key_values.columns.push_back(Evaluator(key.expression).evaluate(rows));
  }
  const std::uint64_t offset = query.request.offset;
  const sort::Ranks wanted{offset, offset + query.request.limit.value_or(rows.row_count)};
  return rows.take(sort::stable_order(key_values, keys, wanted));
}

Ordered TestTable::run(OperatorPtr input, const OrderQuery& query) const {
  QuerySettings settings = query.settings;
  settings.spill_directory = testing::TempDir();
  QueryContext context(settings);
  const OperatorPtr order = make_order(std::move(input), query.request, context);
  std::vector<VectorBuilder> builders(types_.begin(), types_.end());
  order->run(context, [&](std::size_t worker, const Batch& batch) {
    EXPECT_EQ(worker, 0U);
    EXPECT_EQ(batch.columns.size(), types_.size());
    EXPECT_LE(context.memory().used(), context.memory().limit());
    for (std::size_t each = 0; each < types_.size(); ++each) {
      builders[each].add_all(batch.columns[each]);
    }
    return Flow::kMore;
  });
  EXPECT_EQ(context.memory().used(), 0U);
  return {finish(builders), order->describe(), context.stats().rows_scanned,
          context.stats().segments_read};
}

Ordered TestTable::order_scan(const OrderQuery& query) const {
  const table::TableDefinition definition{.schema = std::make_shared<Schema>(workshop_.schema)};
  const table::Snapshot snapshot{std::make_shared<table::TableDefinition>(definition), segments_};
  ScanRequest request{.snapshot = std::make_shared<table::Snapshot>(snapshot),
                      .columns = std::vector<ColumnId>(types_.size()),
                      .output_count = types_.size()};
  std::iota(request.columns.begin(), request.columns.end(), 0);
  if (query.filter) {
    request.conditions = conjuncts_of(query.filter);
  }
  return run(std::make_unique<ScanOperator>(std::move(request)), query);
}

Ordered TestTable::order_values(const OrderQuery& query) const {
  const Batch rows = matching_rows(query);
  std::vector<Batch> batches;
  for (std::size_t first = 0; first < rows.row_count; first += 500) {
    batches.push_back(rows.slice(first, std::min<std::size_t>(500, rows.row_count - first)));
  }
  return run(make_values(types_, std::move(batches)), query);
}

std::string first_difference(const Batch& left, const Batch& right, sort::SortKeys keys) {
  if (left.row_count != right.row_count) {
    return fmt::format("{} rows against {}", left.row_count, right.row_count);
  }
  for (std::size_t row = 0; row < left.row_count; ++row) {
    if (std::is_neq(sort::compare_rows(left, row, right, row, keys))) {
      return fmt::format("row {} differs", row);
    }
  }
  return "";
}

std::string first_difference(const Batch& left, const Batch& right) {
  std::vector<sort::SortKey> every_column;
  for (std::size_t column = 0; column < left.columns.size(); ++column) {
    every_column.push_back({column});
  }
  return first_difference(left, right, every_column);
}

}  // namespace hermod::query
