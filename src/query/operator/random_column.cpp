#include "query/operator/random_column.h"

#include <algorithm>
#include <random>
#include <utility>

namespace hermod::query {
namespace {

std::vector<Type> with_double(std::vector<Type> types) {
  types.push_back(Type::kDouble);
  return types;
}

Vector random_numbers(std::size_t count) {
  thread_local std::mt19937_64 generator(std::random_device{}());
  std::uniform_real_distribution<double> fraction;
  Vector numbers(Type::kDouble, count);
  std::generate_n(numbers.mutable_values<double>(), count, [&] { return fraction(generator); });
  return numbers;
}

class RandomColumn final : public Operator {
 public:
  explicit RandomColumn(OperatorPtr source) : Operator(with_double(source->types())) {
    add_input(std::move(source));
  }

  bool is_ordered() const override { return input().is_ordered(); }
  std::string describe() const override { return "random"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    input().run(context, [&](std::size_t worker, Batch batch) {
      batch.columns.push_back(random_numbers(batch.row_count));
      return sink(worker, std::move(batch));
    });
  }
};

}  // namespace

OperatorPtr make_random_column(OperatorPtr input) {
  return std::make_unique<RandomColumn>(std::move(input));
}

}  // namespace hermod::query
