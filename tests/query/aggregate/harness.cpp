#include "harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>

#include "query/expression/build.h"

namespace hermod {

void PrintTo(const Value& value, std::ostream* out) {
  *out << query::to_string(*query::make_constant(value));
}

}  // namespace hermod

namespace hermod::query {
namespace {

class SortedTerms final : public Dictionary {
 public:
  explicit SortedTerms(const std::set<std::string>& terms) : terms_(terms.begin(), terms.end()) {}

  std::uint32_t size() const override { return terms_.size(); }
  std::string_view term(Label label) const override { return terms_.at(label); }
  Label label_of(const std::string& term) const {
    return std::ranges::lower_bound(terms_, term) - terms_.begin();
  }

 private:
  std::vector<std::string> terms_;
};

Vector flat_column(Type type, const std::vector<Row>& rows, std::size_t column) {
  VectorBuilder builder(type);
  for (const Row& row : rows) {
    builder.add(row[column]);
  }
  return builder.finish();
}

Vector labelled_column(Type type, const std::vector<Row>& rows, std::size_t column) {
  std::set<std::string> terms = {"a term that no row has"};
  for (const Row& row : rows) {
    terms.insert(row[column].as_string());
  }
  const auto dictionary = std::make_shared<SortedTerms>(terms);
  Vector labels = Vector::labelled(type, rows.size(), dictionary);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    labels.mutable_values<Label>()[row] = dictionary->label_of(rows[row][column].as_string());
    if (rows[row][column].is_null()) {
      labels.mutable_nulls()[row] = 1;
    }
  }
  return labels;
}

Vector bounded_column(Type type, const std::vector<Row>& rows, std::size_t column) {
  Vector numbers = flat_column(type, rows, column);
  KeyRange bounds;
  for (const Row& row : rows) {
    if (!row[column].is_null()) {
      bounds.include(key_of_slot(type, row[column].slot()));
    }
  }
  numbers.set_bounds(bounds);
  return numbers;
}

void add_slices(const Batch& all, std::size_t batch_rows, std::vector<Batch>& batches) {
  for (std::size_t first = 0; first < all.row_count; first += batch_rows) {
    batches.push_back(all.slice(first, std::min(batch_rows, all.row_count - first)));
  }
}

class Dealer final : public Operator {
 public:
  explicit Dealer(const Table& table) : Operator(table.types), batches_(table.batches) {}
  std::string describe() const override { return "dealer"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    const std::size_t hands = context.workers().count();
    context.workers().for_each(hands, [&](std::size_t hand, std::size_t /*worker*/) {
      for (std::size_t batch = hand; batch < batches_.size(); batch += hands) {
        sink(hand, batches_[batch]);
      }
    });
  }

  const std::vector<Batch>& batches_;
};

}  // namespace

void Table::add_flat(const std::vector<Row>& rows, std::size_t batch_rows) {
  Batch all{.row_count = rows.size()};
  for (std::size_t index = 0; index < types.size(); ++index) {
    all.columns.push_back(flat_column(types[index], rows, index));
  }
  add_slices(all, batch_rows, batches);
}

void Table::add_segment(const std::vector<Row>& rows, std::size_t batch_rows) {
  Batch all{.row_count = rows.size()};
  for (std::size_t index = 0; index < types.size(); ++index) {
    const auto make = is_string(types[index]) ? labelled_column : bounded_column;
    all.columns.push_back(make(types[index], rows, index));
  }
  add_slices(all, batch_rows, batches);
}

ExpressionPtr Table::column(std::size_t index) const {
  return make_input(index, types[index], "c" + std::to_string(index));
}

AggregateCall Table::call(std::string_view name, const std::vector<std::size_t>& columns,
                          Duplicates duplicates) const {
  std::vector<ExpressionPtr> arguments;
  for (const std::size_t index : columns) {
    arguments.push_back(column(index));
  }
  return make_aggregate_call(*find_aggregate(name), arguments, duplicates);
}

AggregateCall Table::quantile(std::string_view name, std::size_t index, double fraction) const {
  return make_aggregate_call(*find_aggregate(name),
                             {column(index), make_constant(Value::real(fraction))});
}

bool precedes(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return !right.is_null();
  }
  if (is_string(left.type())) {
    return left.as_string() < right.as_string();
  }
  return key_of_slot(left.type(), left.slot()) < key_of_slot(right.type(), right.slot());
}

bool row_precedes(const Row& left, const Row& right) {
  return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end(),
                                      precedes);
}

QuerySettings parallel_settings() {
  static ThreadPool pool(3);
  return {.workers = Workers(pool), .spill_directory = testing::TempDir()};
}

std::vector<Row> aggregate(const Table& table, AggregateRequest request, QuerySettings settings) {
  QueryContext context(std::move(settings));
  std::mutex mutex;
  std::vector<Batch> batches;
  make_aggregate(std::make_unique<Dealer>(table), std::move(request))
      ->run(context, [&](std::size_t /*worker*/, Batch batch) {
        const std::lock_guard lock(mutex);
        batches.push_back(std::move(batch));
        return Flow::kMore;
      });
  EXPECT_EQ(context.memory().used(), 0);

  std::vector<Row> rows;
  for (const Batch& batch : batches) {
    for (std::size_t index = 0; index < batch.row_count; ++index) {
      Row& row = rows.emplace_back();
      for (const Vector& column : batch.columns) {
        row.push_back(column.value_at(index));
      }
    }
  }
  std::ranges::sort(rows, row_precedes);
  return rows;
}

}  // namespace hermod::query
