#include "query/expression/evaluator.h"

#include <algorithm>

#include "base/error.h"
#include "base/row_list.h"
#include "query/expression/kernel.h"
#include "query/expression/node.h"
#include "query/expression/step.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;

class InputStep final : public Step {
 public:
  explicit InputStep(std::size_t input) : input_(input) {}

  Vector evaluate(const ActiveRows& rows) override { return rows.column(input_); }

 private:
  std::size_t input_;
};

class ConstantStep final : public Step {
 public:
  explicit ConstantStep(const Value& value) : value_(Vector::repeated(value, 1)) {}

  Vector evaluate(const ActiveRows& /*rows*/) override { return value_; }

 private:
  Vector value_;
};

class KernelStep final : public Step {
 public:
  KernelStep(const Expression& node, std::vector<StepPtr> children)
      : node_(node), children_(std::move(children)), carries_bounds_(rises_with_slots(node)) {}

  Vector evaluate(const ActiveRows& rows) override {
    std::vector<Vector> arguments;
    arguments.reserve(children_.size());
    std::size_t computed_bytes = 0;
    for (std::size_t index = 0; index < children_.size(); ++index) {
      Vector argument = children_[index]->evaluate(rows);
      if (is_string(argument.type()) && !node_.child(index).is_input()) {
        check_batch_size(computed_bytes += argument.allocated_bytes());
      }
      const bool needs_strings = argument.dictionary() && node_.kind != Kind::kIsNull;
      arguments.push_back(needs_strings ? argument.flattened() : std::move(argument));
    }
    Vector result = node_.kernel(arguments);
    if (carries_bounds_ && !result.bounds()) {
      carry_bounds(arguments[*node_.rising_child], result);
    }
    return result;
  }

 private:
  /// Bounds are those of a whole segment, so they seldom change from batch to batch.
  void carry_bounds(const Vector& argument, Vector& result) {
    const std::optional<KeyRange>& bounds = argument.bounds();
    if (!bounds || bounds->empty()) {
      return;
    }
    if (bounds->min != argument_bounds_.min || bounds->max != argument_bounds_.max) {
      argument_bounds_ = *bounds;
      result_bounds_ = image_of(*bounds);
    }
    if (result_bounds_) {
      result.set_bounds(*result_bounds_);
    }
  }

  std::optional<KeyRange> image_of(KeyRange range) const {
    try {
      return KeyRange{key_of_slot(node_.type, rising_value_at(node_, range.min)),
                      key_of_slot(node_.type, rising_value_at(node_, range.max))};
    } catch (const Error&) {
      // A loose bound may overflow where no row does.
      return std::nullopt;
    }
  }

  const Expression& node_;
  std::vector<StepPtr> children_;
  bool carries_bounds_;
  KeyRange argument_bounds_;
  std::optional<KeyRange> result_bounds_;
};

/// Whether every input of the tree is the same string column, which is then left in `input`.
bool reads_one_string(const Expression& node, std::optional<std::size_t>& input) {
  if (node.is_input()) {
    input = input.value_or(node.input);
    return is_string(node.type) && input == node.input;
  }
  return std::all_of(node.children.begin(), node.children.end(),
                     [&input](const auto& child) { return reads_one_string(*child, input); });
}

/// Whether the work on a string column needs no more than its NULLs.
bool only_tests_for_null(const Expression& node) {
  if (node.kind == Kind::kNot) {
    return only_tests_for_null(node.child(0));
  }
  return node.kind == Kind::kIsNull && node.child(0).is_input();
}

enum class Labels : std::uint8_t { kPossible, kHandled };

StepPtr compile(const Expression& node, Labels labels) {
  if (node.is_input()) {
    return std::make_unique<InputStep>(node.input);
  }
  if (node.is_constant()) {
    return std::make_unique<ConstantStep>(node.value);
  }
  std::optional<std::size_t> input;
  if (labels == Labels::kPossible && reads_one_string(node, input) && input &&
      !only_tests_for_null(node)) {
    return make_label_memo(node, *input, compile(node, Labels::kHandled));
  }
  std::vector<StepPtr> children;
  for (const ExpressionPtr& child : node.children) {
    children.push_back(compile(*child, labels));
  }
  if (node.kernel) {
    return std::make_unique<KernelStep>(node, std::move(children));
  }
  return make_lazy_step(node, std::move(children));
}

}  // namespace

void Step::select(const ActiveRows& rows, Positions& selected) {
  const Vector values = evaluate(rows);
  const ArgumentReader<std::int64_t> truths(values);
  // FALSE lies under every NULL.
  list_rows_where(
      rows.count, [truths](std::size_t row) { return truths[row] != 0; }, selected);
}

Evaluator::Evaluator(ExpressionPtr expression)
    : expression_(std::move(expression)), root_(compile(*expression_, Labels::kPossible)) {}

Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

Vector Evaluator::evaluate(const Batch& batch) {
  if (batch.row_count == 0) {
    return {expression_->type, 0};
  }
  Vector values = root_->evaluate({batch, batch.row_count});
  if (values.size() != batch.row_count) {
    return Vector::repeated(values.value_at(0), batch.row_count).retyped(expression_->type);
  }
  return values;
}

void Evaluator::select(const Batch& batch, Buffer<std::uint32_t>& rows) {
  rows.clear();
  if (batch.row_count > 0) {
    root_->select({batch, batch.row_count}, rows);
  }
}

Batch Evaluator::filter(const Batch& batch) {
  Buffer<std::uint32_t> rows;
  select(batch, rows);
  return rows.size() == batch.row_count ? batch : batch.take(rows);
}

Value evaluate_constant(const ExpressionPtr& expression) {
  if (expression->is_constant()) {
    return expression->value;
  }
  return Evaluator(expression).evaluate(Batch{.row_count = 1}).value_at(0);
}

}  // namespace hermod::query
