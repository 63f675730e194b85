#include "query/fanout/fragment.h"

#include <limits>
#include <map>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/operator/limit.h"
#include "query/operator/project.h"
#include "query/operator/union_all.h"
#include "query/operator/values.h"
#include "query/order/index_scan.h"
#include "query/order/row_shape.h"
#include "query/scan/scan_operator.h"

namespace hermod::query {
namespace {

OperatorPtr with_constant(OperatorPtr rows, std::int64_t constant) {
  std::vector<ExpressionPtr> columns;
  for (const Type type : rows->types()) {
    columns.push_back(make_input(columns.size(), type));
  }
  columns.push_back(make_bigint(constant));
  return make_project(std::move(rows), std::move(columns));
}

/// A LIMIT with no order takes the best tiers first, wherever they are.
bool goes_by_tiers(const ScanRequest& scan) {
  return scan.row_limit && scan.snapshot->definition->tiering;
}

OperatorPtr plan_tier_by_tier(const ScanRequest& scan) {
  constexpr std::uint32_t kNoTier = std::numeric_limits<std::uint32_t>::max();
  std::map<std::uint32_t, table::Snapshot> tiers = {{kNoTier, {}}};
  for (const table::SegmentEntry& entry : scan.snapshot->segments) {
    tiers[entry.tier.value_or(kNoTier)].segments.push_back(entry);
  }
  std::vector<OperatorPtr> scans;
  for (auto& [tier, snapshot] : tiers) {
    snapshot.definition = scan.snapshot->definition;
    ScanRequest of_tier = scan;
    of_tier.snapshot = std::make_shared<table::Snapshot>(std::move(snapshot));
    scans.push_back(with_constant(std::make_unique<ScanOperator>(std::move(of_tier)), tier));
  }
  return make_limit(make_union_all(std::move(scans)), {.end = *scan.row_limit});
}

/// A snapshot that stays the same gives the same scan, so a reference means what it meant before.
OperatorPtr plan_winners(const ScanRequest& request, const Fragment::Winners& winners,
                         QueryContext& context) {
  const std::optional<IndexScan> indexed = find_index_scan(request, winners.keys, context);
  ScanOperator rows(indexed ? indexed->request : request);
  TableScan& scan = rows.open(context);
  // The first phase has counted them.
  context.stats().segments_total -= request.snapshot->segments.size();

  std::vector<RowRef> places;
  for (const std::int64_t reference : winners.references) {
    const RowRef place = places.emplace_back(row_behind(reference));
    if (place.segment >= scan.segment_count() ||
        place.row >= scan.segment(place.segment).row_count()) {
      fail(ErrorCode::kDamagedData, "another node has asked for a row that there is not");
    }
  }
  return make_values(rows.types(), {scan.fetch(places)});
}

}  // namespace

OperatorPtr plan_own_result(const Fragment& fragment, std::uint32_t part, QueryContext& context) {
  if (const auto* winners = std::get_if<Fragment::Winners>(&fragment.work)) {
    return plan_winners(fragment.scan, *winners, context);
  }
  OperatorPtr rows = std::make_unique<ScanOperator>(fragment.scan);
  if (const auto* groups = std::get_if<Fragment::Groups>(&fragment.work)) {
    return make_aggregate(make_project(std::move(rows), groups->inputs),
                          groups->request.in_stage(AggregateStage::kFirst));
  }
  if (const auto* best = std::get_if<Fragment::Best>(&fragment.work)) {
    rows = make_order(std::move(rows),
                      {.keys = best->keys, .limit = best->count, .output = best->output}, context);
    return best->output == OrderOutput::kRows ? std::move(rows)
                                              : with_constant(std::move(rows), part);
  }
  return goes_by_tiers(fragment.scan) ? plan_tier_by_tier(fragment.scan) : std::move(rows);
}

OperatorPtr plan_merge(const Fragment& fragment, OperatorPtr results, QueryContext& context) {
  if (const auto* groups = std::get_if<Fragment::Groups>(&fragment.work)) {
    return make_aggregate(std::move(results), groups->request.in_stage(AggregateStage::kMiddle));
  }
  if (const auto* best = std::get_if<Fragment::Best>(&fragment.work)) {
    return make_order(std::move(results), {.keys = merging_keys(*best), .limit = best->count},
                      context);
  }
  const ScanRequest& scan = fragment.scan;
  if (goes_by_tiers(scan)) {
    const OrderKey tier{make_input(scan.output_count, Type::kBigint, "tier")};
    return make_order(std::move(results), {.keys = {tier}, .limit = scan.row_limit}, context);
  }
  return scan.row_limit ? make_limit(std::move(results), {.end = *scan.row_limit})
                        : std::move(results);
}

std::vector<OrderKey> merging_keys(const Fragment::Best& best) {
  if (best.output == OrderOutput::kRows) {
    return best.keys;
  }
  std::vector<OrderKey> keys;
  for (const auto& [expression, ordering] : best.keys) {
    const std::size_t column = 1 + keys.size();
    keys.push_back({make_input(column, expression->type, to_string(*expression)), ordering});
  }
  keys.push_back({make_input(1 + best.keys.size(), Type::kBigint, "node")});
  keys.push_back({make_input(0, Type::kBigint, "row")});
  return keys;
}

}  // namespace hermod::query
