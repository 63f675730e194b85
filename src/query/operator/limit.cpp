#include "query/operator/limit.h"

#include <fmt/core.h>

#include <atomic>
#include <utility>

namespace hermod::query {
namespace {

class Limit final : public Operator {
 public:
  Limit(OperatorPtr source, RowWindow window) : Operator(source->types()), window_(window) {
    add_input(std::move(source));
  }

  bool is_ordered() const override { return input().is_ordered(); }

  std::string describe() const override {
    const std::string count =
        window_.has_end() ? std::to_string(window_.end - window_.begin) : "all";
    return fmt::format("limit: {}, offset {}", count, window_.begin);
  }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    if (window_.begin == window_.end) {
      return;
    }
    std::atomic<std::uint64_t> seen = 0;
    input().run(context, [&](std::size_t worker, const Batch& batch) {
      const std::uint64_t first = seen.fetch_add(batch.row_count);
      const std::uint64_t begin = std::max(first, window_.begin);
      const std::uint64_t end = std::min(first + batch.row_count, window_.end);
      const Flow flow =
          begin < end ? sink(worker, batch.slice(begin - first, end - begin)) : Flow::kMore;
      return end == window_.end ? Flow::kEnough : flow;
    });
  }

  RowWindow window_;
};

}  // namespace

OperatorPtr make_limit(OperatorPtr input, RowWindow window) {
  return std::make_unique<Limit>(std::move(input), window);
}

}  // namespace hermod::query
