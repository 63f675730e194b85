#include "query/operator/series.h"

#include <optional>

namespace hermod::query {
namespace {

constexpr std::size_t kSeriesBatchRows = 1024;

class SeriesOperator final : public Operator {
 public:
  explicit SeriesOperator(Series series) : Operator({series.type}), series_(series) {}

  bool is_ordered() const override { return true; }
  std::string describe() const override { return "series"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    std::optional<std::int64_t> next = series_.first;
    for (Flow flow = Flow::kMore; flow == Flow::kMore && includes(next);) {
      context.check_running();
      VectorBuilder values(series_.type);
      for (; values.size() < kSeriesBatchRows && includes(next);
           next = add_interval(*next, series_.step)) {
        values.add_slot(*next);
      }
      flow = sink(0, {values.size(), {values.finish()}});
    }
  }

  bool includes(std::optional<std::int64_t> value) const {
    return value && (series_.rises() ? *value <= series_.last : *value >= series_.last);
  }

  const Series series_;
};

}  // namespace

OperatorPtr make_series(Series series) {
  return std::make_unique<SeriesOperator>(series);
}

}  // namespace hermod::query
