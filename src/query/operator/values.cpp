#include "query/operator/values.h"

#include <utility>

namespace hermod::query {
namespace {

class Values final : public Operator {
 public:
  Values(std::vector<Type> types, std::vector<Batch> batches)
      : Operator(std::move(types)), batches_(std::move(batches)) {}

  std::string describe() const override { return "values"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    for (Batch& batch : batches_) {
      context.check_running();
      if (sink(0, std::move(batch)) == Flow::kEnough) {
        return;
      }
    }
  }

  std::vector<Batch> batches_;
};

}  // namespace

OperatorPtr make_values(std::vector<Type> types, std::vector<Batch> batches) {
  return std::make_unique<Values>(std::move(types), std::move(batches));
}

}  // namespace hermod::query
