#include "query/fanout/exchange.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "query/fanout/requests.h"

namespace hermod::query {
namespace {

class Exchange final : public Operator {
 public:
  Exchange(OperatorPtr own_result, Branching branching, Fragment fragment)
      : Operator(own_result->types()),
        branching_(std::move(branching)),
        fragment_(std::move(fragment)) {
    add_input(std::move(own_result));
  }

  std::string describe() const override {
    return fmt::format("gather: here, and from {} other nodes through {}", branching_.others.size(),
                       subtrees().size());
  }

 private:
  std::vector<std::span<const proto::TablePart>> subtrees() const {
    return subtrees_of(branching_.others, branching_.network.fan_in());
  }

  void produce(QueryContext& context, const Sink& sink) override {
    std::vector<proto::FragmentRequest> sent;
    for (const std::span<const proto::TablePart> parts : subtrees()) {
      sent.push_back(make_request(branching_.table, parts, fragment_, context));
    }
    Requests requests(branching_.network, std::move(sent), types(), context);
    for (Flow flow = push_own_result(context, sink); flow == Flow::kMore;) {
      std::optional<Requests::Arrival> arrival = requests.next();
      flow = arrival ? sink(0, std::move(arrival->rows)) : Flow::kEnough;
    }
  }

  Flow push_own_result(QueryContext& context, const Sink& sink) {
    std::atomic<Flow> flow = Flow::kMore;
    std::atomic<bool> sink_has_failed = false;
    try {
      input().run(context, [&](std::size_t worker, Batch batch) {
        absl::Cleanup note_failure = [&] { sink_has_failed = true; };
        if (sink(worker, std::move(batch)) == Flow::kEnough) {
          flow = Flow::kEnough;
        }
        std::move(note_failure).Cancel();
        return flow.load();
      });
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnavailable || sink_has_failed) {
        throw;
      }
      // It may be another node's, which has its shards named already.
      context.check_running();
      fail_unanswered(branching_.table, branching_.own, error);
    }
    return flow;
  }

  const Branching branching_;
  const Fragment fragment_;
};

}  // namespace

std::vector<std::span<const proto::TablePart>> subtrees_of(std::span<const proto::TablePart> parts,
                                                           std::size_t fan_in) {
  std::vector<std::span<const proto::TablePart>> subtrees;
  for (std::size_t left = std::min(fan_in, parts.size()); left > 0; --left) {
    const std::size_t length = (parts.size() + left - 1) / left;
    subtrees.push_back(parts.first(length));
    parts = parts.subspan(length);
  }
  return subtrees;
}

OperatorPtr make_exchange(Branching branching, Fragment fragment, QueryContext& context) {
  OperatorPtr own_result = plan_own_result(fragment, branching.own.number(), context);
  return std::make_unique<Exchange>(std::move(own_result), std::move(branching),
                                    std::move(fragment));
}

}  // namespace hermod::query
