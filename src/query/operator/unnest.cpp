#include "query/operator/unnest.h"

#include <utility>

#include "query/function/lists.h"
#include "query/operator/worker_evaluators.h"

namespace hermod::query {
namespace {

constexpr std::size_t kOutputRows = 1024;

std::vector<Type> with_item_type(std::vector<Type> types) {
  types.push_back(Type::kVarchar);
  return types;
}

Flow push_items(const Batch& batch, const Vector& lists, const std::function<Flow(Batch)>& push) {
  Buffer<std::uint32_t> rows;
  VectorBuilder items(Type::kVarchar);
  const auto flush = [&] {
    Batch output = batch.take(rows);
    output.columns.push_back(items.finish());
    rows.clear();
    return push(std::move(output));
  };
  for (std::uint32_t row = 0; row < batch.row_count; ++row) {
    for (const auto& item : items_of_list(lists.is_null(row) ? "[]" : lists.string_at(row))) {
      rows.push_back(row);
      items.add(item ? Value::string(*item) : Value());
      if (rows.size() == kOutputRows && flush() == Flow::kEnough) {
        return Flow::kEnough;
      }
    }
  }
  return flush();
}

class Unnest final : public Operator {
 public:
  Unnest(OperatorPtr source, ExpressionPtr list)
      : Operator(with_item_type(source->types())), list_(std::move(list)) {
    add_input(std::move(source));
  }

  bool is_ordered() const override { return input().is_ordered(); }
  std::string describe() const override { return "unnest: " + to_string(*list_); }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    WorkerEvaluators evaluators({&list_, 1}, context);
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      return push_items(batch, evaluators.of(worker).front().evaluate(batch), [&](Batch output) {
        context.check_running();
        return sink(worker, std::move(output));
      });
    });
  }

  ExpressionPtr list_;
};

}  // namespace

OperatorPtr make_unnest(OperatorPtr input, ExpressionPtr list) {
  return std::make_unique<Unnest>(std::move(input), std::move(list));
}

}  // namespace hermod::query
