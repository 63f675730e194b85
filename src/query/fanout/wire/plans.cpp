#include "query/fanout/wire/plans.h"

#include <utility>

#include "query/fanout/wire/expressions.h"

namespace hermod::query {
namespace {

using Sent = proto::PlanFragment;
using SentExpressions = google::protobuf::RepeatedPtrField<proto::PlanExpression>;
using SentKeys = google::protobuf::RepeatedPtrField<Sent::OrderKey>;
using Types = std::span<const Type>;

void write_all(std::span<const ExpressionPtr> expressions, SentExpressions& sent) {
  for (const ExpressionPtr& expression : expressions) {
    sent.Add(to_wire(*expression));
  }
}

std::vector<ExpressionPtr> read_all(const SentExpressions& sent, Types inputs) {
  std::vector<ExpressionPtr> expressions;
  for (const proto::PlanExpression& expression : sent) {
    expressions.push_back(from_wire(expression, inputs));
  }
  return expressions;
}

void write_keys(std::span<const OrderKey> keys, SentKeys& sent) {
  for (const OrderKey& key : keys) {
    Sent::OrderKey& added = *sent.Add();
    *added.mutable_expression() = to_wire(*key.expression);
    added.set_descending(key.ordering.descending());
    added.set_nulls_first(key.ordering.nulls_first());
  }
}

std::vector<OrderKey> read_keys(const SentKeys& sent, Types inputs) {
  check_sent_plan(!sent.empty());
  std::vector<OrderKey> keys;
  for (const Sent::OrderKey& key : sent) {
    keys.push_back({from_wire(key.expression(), inputs),
                    {key.descending() ? sort::Direction::kDescending : sort::Direction::kAscending,
                     key.nulls_first() ? sort::Nulls::kFirst : sort::Nulls::kLast}});
  }
  return keys;
}

void write_call(const AggregateCall& call, Sent::Call& sent) {
  sent.set_function(std::string(call.function->name));
  sent.set_type(static_cast<std::uint32_t>(call.type));
  write_all(call.arguments, *sent.mutable_arguments());
  sent.set_fraction(call.fraction);
  sent.set_drops_duplicates(call.duplicates == Duplicates::kDropped);
  if (call.filter != nullptr) {
    *sent.mutable_filter() = to_wire(*call.filter);
  }
}

AggregateCall read_aggregate_call(const Sent::Call& sent, Types inputs) {
  const AggregateFunction* function = sent.function() == kConcatenationFunction.name
                                          ? &kConcatenationFunction
                                          : find_aggregate(sent.function());
  check_sent_plan(function != nullptr && sent.fraction() >= 0 && sent.fraction() <= 1);
  check_sent_plan(!sent.arguments().empty() || function->kind == AggregateKind::kCount);
  return {.function = function,
          .type = type_from_wire(sent.type()),
          .arguments = read_all(sent.arguments(), inputs),
          .fraction = sent.fraction(),
          .duplicates = sent.drops_duplicates() ? Duplicates::kDropped : Duplicates::kKept,
          .filter = sent.has_filter() ? from_wire(sent.filter(), inputs) : nullptr};
}

void write_groups(const Fragment::Groups& groups, Sent::Groups& sent) {
  write_all(groups.inputs, *sent.mutable_inputs());
  write_all(groups.request.keys, *sent.mutable_keys());
  for (const AggregateCall& call : groups.request.calls) {
    write_call(call, *sent.add_calls());
  }
}

Fragment::Groups read_groups(const Sent::Groups& sent, Types columns) {
  Fragment::Groups groups{.inputs = read_all(sent.inputs(), columns)};
  std::vector<Type> inputs;
  for (const ExpressionPtr& input : groups.inputs) {
    inputs.push_back(input->type);
  }
  groups.request.keys = read_all(sent.keys(), inputs);
  for (const Sent::Call& call : sent.calls()) {
    groups.request.calls.push_back(read_aggregate_call(call, inputs));
  }
  return groups;
}

void write_scan(const ScanRequest& scan, Sent::Scan& sent) {
  for (std::size_t column = 0; column < scan.columns.size(); ++column) {
    sent.add_columns(scan.columns[column]);
    sent.add_types(static_cast<std::uint32_t>(scan.type(column)));
  }
  sent.set_output_count(scan.output_count);
  write_all(scan.conditions, *sent.mutable_conditions());
  if (scan.row_limit) {
    sent.set_row_limit(*scan.row_limit);
  }
}

/// A column may have been widened since the statement began. The rows that it pinned are older.
table::DefinitionPtr with_types(table::DefinitionPtr definition, std::span<const ColumnId> ids,
                                Types types) {
  const Schema& newest = *definition->schema;
  bool has_changed = false;
  for (std::size_t column = 0; column < ids.size(); ++column) {
    check_sent_plan(ids[column] < newest.columns().size());
    const Type type = newest.type_of(ids[column]);
    const bool is_widened = types[column] == Type::kBigint && type == Type::kDouble;
    check_sent_plan(is_widened || types[column] == type);
    has_changed = has_changed || is_widened;
  }
  if (!has_changed) {
    return definition;
  }
  std::vector<ColumnDef> columns = newest.columns();
  for (std::size_t column = 0; column < ids.size(); ++column) {
    columns[ids[column]].type = types[column];
  }
  const auto schema = std::make_shared<Schema>();
  for (ColumnDef& column : columns) {
    schema->add(std::move(column));
  }
  const auto earlier = std::make_shared<table::TableDefinition>(*definition);
  earlier->schema = schema;
  return earlier;
}

ScanRequest read_scan(const Sent::Scan& sent, table::Snapshot own) {
  ScanRequest scan{.columns = {sent.columns().begin(), sent.columns().end()},
                   .output_count = sent.output_count()};
  std::vector<Type> types;
  for (const std::uint32_t type : sent.types()) {
    types.push_back(type_from_wire(type));
  }
  check_sent_plan(types.size() == scan.columns.size() && scan.output_count <= types.size());
  own.definition = with_types(own.definition, scan.columns, types);
  scan.snapshot = std::make_shared<table::Snapshot>(std::move(own));
  scan.conditions = read_all(sent.conditions(), types);
  if (sent.has_row_limit()) {
    scan.row_limit = sent.row_limit();
  }
  return scan;
}

}  // namespace

proto::PlanFragment to_wire(const Fragment& fragment) {
  Sent sent;
  write_scan(fragment.scan, *sent.mutable_scan());
  if (const auto* groups = std::get_if<Fragment::Groups>(&fragment.work)) {
    write_groups(*groups, *sent.mutable_groups());
  } else if (const auto* best = std::get_if<Fragment::Best>(&fragment.work)) {
    write_keys(best->keys, *sent.mutable_best()->mutable_keys());
    sent.mutable_best()->set_count(best->count);
    sent.mutable_best()->set_gives_references(best->output == OrderOutput::kReferences);
  } else if (const auto* winners = std::get_if<Fragment::Winners>(&fragment.work)) {
    write_keys(winners->keys, *sent.mutable_winners()->mutable_keys());
    sent.mutable_winners()->mutable_references()->Assign(winners->references.begin(),
                                                         winners->references.end());
  }
  return sent;
}

Fragment from_wire(const proto::PlanFragment& sent, table::Snapshot own) {
  Fragment fragment{read_scan(sent.scan(), std::move(own))};
  const std::vector<Type> columns = fragment.scan.output_types();
  if (sent.has_groups()) {
    fragment.work = read_groups(sent.groups(), columns);
  } else if (sent.has_best()) {
    const Sent::Best& best = sent.best();
    fragment.work =
        Fragment::Best{read_keys(best.keys(), columns), best.count(),
                       best.gives_references() ? OrderOutput::kReferences : OrderOutput::kRows};
  } else if (sent.has_winners()) {
    const auto& references = sent.winners().references();
    fragment.work = Fragment::Winners{read_keys(sent.winners().keys(), columns),
                                      {references.begin(), references.end()}};
  }
  return fragment;
}

}  // namespace hermod::query
