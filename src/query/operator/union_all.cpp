#include "query/operator/union_all.h"

#include <atomic>
#include <utility>

namespace hermod::query {
namespace {

class UnionAll final : public Operator {
 public:
  explicit UnionAll(std::vector<OperatorPtr> sources) : Operator(sources.front()->types()) {
    for (OperatorPtr& source : sources) {
      add_input(std::move(source));
    }
  }

  std::string describe() const override { return "union all"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    std::atomic<Flow> flow = Flow::kMore;
    const Sink forward = [&](std::size_t worker, Batch batch) {
      if (sink(worker, std::move(batch)) == Flow::kEnough) {
        flow = Flow::kEnough;
      }
      return flow.load();
    };
    for (std::size_t next = 0; next < inputs().size() && flow == Flow::kMore; ++next) {
      input(next).run(context, forward);
    }
  }
};

}  // namespace

OperatorPtr make_union_all(std::vector<OperatorPtr> inputs) {
  return std::make_unique<UnionAll>(std::move(inputs));
}

}  // namespace hermod::query
