#include "query/fanout/gather.h"

#include <algorithm>
#include <utility>

#include "query/expression/build.h"
#include "query/fanout/exchange.h"
#include "query/fanout/winners.h"
#include "query/fanout/wire/expressions.h"
#include "query/operator/filter.h"
#include "query/operator/project.h"

namespace hermod::query {
namespace {

/// A longer result takes so many scattered reads that carrying the rows along is cheaper.
constexpr std::uint64_t kMaxFetchedRows = 64 << 10;

bool all_travel(std::span<const ExpressionPtr> expressions) {
  return std::ranges::all_of(expressions, can_travel);
}

bool call_travels(const AggregateCall& call) {
  return all_travel(call.arguments) && (call.filter == nullptr || can_travel(call.filter));
}

OperatorPtr make_root_exchange(const Spread& spread, Fragment fragment, QueryContext& context) {
  Branching root{.network = spread.network, .table = spread.table, .lease = spread.lease};
  for (const proto::TablePart& part : spread.parts) {
    (spread.network.is_own(part) ? root.own : root.others.emplace_back()) = part;
  }
  return make_exchange(std::move(root), std::move(fragment), context);
}

OperatorPtr first_columns(OperatorPtr rows, std::size_t count) {
  std::vector<ExpressionPtr> kept;
  for (std::size_t column = 0; column < count; ++column) {
    kept.push_back(make_input(column, rows->types()[column]));
  }
  return make_project(std::move(rows), std::move(kept));
}

/// The scan's columns among references and their keys, if each is a key.
std::optional<std::vector<ExpressionPtr>> columns_among_keys(const ScanRequest& scan,
                                                             std::span<const OrderKey> keys) {
  std::vector<ExpressionPtr> columns;
  for (std::size_t column = 0; column < scan.output_count; ++column) {
    const auto found = std::ranges::find_if(keys, [column](const OrderKey& key) {
      return key.expression->is_input() && key.expression->input == column;
    });
    if (found == keys.end()) {
      return std::nullopt;
    }
    columns.push_back(
        make_input(1 + (found - keys.begin()), scan.type(column), found->expression->name));
  }
  return columns;
}

}  // namespace

SpreadScan::SpreadScan(std::shared_ptr<const Spread> spread, ScanRequest request,
                       QueryContext& context)
    : spread_(std::move(spread)),
      request_(std::move(request)),
      context_(context),
      travelling_conditions_(std::ranges::find_if_not(request_.conditions, can_travel) -
                             request_.conditions.begin()) {}

OperatorPtr SpreadScan::rows() const {
  Fragment fragment{request_};
  const auto kept_here = std::span(request_.conditions).subspan(travelling_conditions_);
  if (!kept_here.empty()) {
    fragment.scan.conditions.resize(travelling_conditions_);
    fragment.scan.output_count = request_.columns.size();
    fragment.scan.row_limit.reset();
  }
  OperatorPtr rows =
      plan_merge(fragment, make_root_exchange(*spread_, fragment, context_), context_);
  if (!kept_here.empty()) {
    rows = make_filter(std::move(rows), make_and({kept_here.begin(), kept_here.end()}));
  }
  return first_columns(std::move(rows), request_.output_count);
}

OperatorPtr SpreadScan::ordered(OrderRequest request) const {
  const bool travels = travelling_conditions_ == request_.conditions.size() &&
                       std::ranges::all_of(request.keys, can_travel, &OrderKey::expression);
  if (!travels || !request.limit) {
    return make_order(rows(), std::move(request), context_);
  }
  const std::uint64_t count = request.offset + *request.limit;
  if (*request.limit <= kMaxFetchedRows) {
    return ordered_in_two_phases(std::move(request), count);
  }
  Fragment fragment{request_, Fragment::Best{request.keys, count}};
  return make_order(make_root_exchange(*spread_, std::move(fragment), context_), std::move(request),
                    context_);
}

OperatorPtr SpreadScan::ordered_in_two_phases(OrderRequest request, std::uint64_t count) const {
  const Fragment::Best best{std::move(request.keys), count, OrderOutput::kReferences};
  request.keys = merging_keys(best);
  OperatorPtr references = make_order(make_root_exchange(*spread_, {request_, best}, context_),
                                      std::move(request), context_);
  if (auto columns = columns_among_keys(request_, best.keys)) {
    return make_project(std::move(references), std::move(*columns));
  }
  return make_winners(std::move(references), spread_, request_, best.keys);
}

OperatorPtr SpreadScan::partial_groups(std::vector<ExpressionPtr> inputs,
                                       const AggregateRequest& request) const {
  if (travelling_conditions_ == request_.conditions.size() && all_travel(inputs) &&
      all_travel(request.keys) && std::ranges::all_of(request.calls, call_travels)) {
    return make_root_exchange(*spread_, {request_, Fragment::Groups{std::move(inputs), request}},
                              context_);
  }
  return make_aggregate(make_project(rows(), std::move(inputs)),
                        request.in_stage(AggregateStage::kFirst));
}

std::uint64_t live_rows_of(const Spread& spread) {
  return spread.live_rows;
}

}  // namespace hermod::query
