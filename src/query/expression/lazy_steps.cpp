#include <algorithm>
#include <numeric>

#include "query/expression/kernel.h"
#include "query/expression/step.h"

namespace hermod::query {
namespace {

/// A shrinking part of some active rows.
class Subset {
 public:
  void reset(const ActiveRows& parent) {
    parent_ = &parent;
    positions_.resize(parent.count);
    std::iota(positions_.begin(), positions_.end(), 0U);
  }

  bool empty() const { return positions_.empty(); }
  /// Among the parent's rows.
  const Positions& positions() const { return positions_; }

  /// Valid until the subset changes.
  ActiveRows rows() {
    if (parent_->count == parent_->batch.row_count) {
      return {parent_->batch, positions_.size(), positions_.data()};
    }
    numbers_.resize(positions_.size());
    for (std::size_t index = 0; index < positions_.size(); ++index) {
      numbers_[index] = parent_->numbers[positions_[index]];
    }
    return {parent_->batch, numbers_.size(), numbers_.data()};
  }

  /// Becomes the listed members of `source`, which may be this subset.
  void assign(const Subset& source, const Positions& members) {
    parent_ = source.parent_;
    positions_.reserve(members.size());
    for (std::size_t index = 0; index < members.size(); ++index) {
      positions_[index] = source.positions_[members[index]];
    }
    positions_.resize(members.size());
  }

  /// `keeps` is asked about each member in turn, by its index.
  template <typename Test>
  void keep_if(Test keeps) {
    std::size_t kept = 0;
    for (std::size_t index = 0, size = positions_.size(); index < size; ++index) {
      const bool stays = keeps(index);
      positions_[kept] = positions_[index];
      kept += stays ? 1 : 0;
    }
    positions_.resize(kept);
  }

  void remove(const Positions& members) {
    constexpr std::uint32_t kRemoved = ~0U;
    for (const std::uint32_t member : members) {
      positions_[member] = kRemoved;
    }
    keep_if([this](std::size_t index) { return positions_[index] != kRemoved; });
  }

 private:
  const ActiveRows* parent_ = nullptr;
  Positions positions_;
  Positions numbers_;
};

template <typename T>
void scatter_values(const T* values, std::size_t count, const Positions& positions, T* target) {
  const std::size_t stride = count == 1 ? 0 : 1;
  for (const std::uint32_t position : positions) {
    target[position] = *values;
    values += stride;
  }
}

/// Writes a step's result, NULLs included, to some rows of another vector.
void scatter(const Vector& values, const Positions& positions, Vector& target) {
  if (is_string(target.type())) {
    const Vector flat = values.flattened();
    scatter_values(flat.values<std::string_view>(), flat.size(), positions,
                   target.mutable_values<std::string_view>());
    target.keep_alive(flat);
  } else if (target.type() == Type::kDouble) {
    scatter_values(values.values<double>(), values.size(), positions,
                   target.mutable_values<double>());
  } else {
    scatter_values(values.values<std::int64_t>(), values.size(), positions,
                   target.mutable_values<std::int64_t>());
  }
  if (values.nulls() != nullptr) {
    scatter_values(values.nulls(), values.size(), positions, target.mutable_nulls());
  } else if (target.nulls() != nullptr) {
    constexpr std::uint8_t kNotNull = 0;
    scatter_values(&kNotNull, 1, positions, target.mutable_nulls());
  }
}

class LazyStep : public Step {
 public:
  LazyStep(const Expression& node, std::vector<StepPtr> children)
      : node_(node), children_(std::move(children)) {}

 protected:
  const Expression& node_;
  std::vector<StepPtr> children_;
  Subset undecided_;
  Positions chosen_;
};

class JunctionStep final : public LazyStep {
 public:
  using LazyStep::LazyStep;

  Vector evaluate(const ActiveRows& rows) override {
    const std::int64_t deciding = is_and() ? 0 : 1;
    Vector result = Vector::repeated(Value::boolean(!is_and()), rows.count);
    unknown_.clear();
    unknown_.resize(rows.count, 0);
    undecided_.reset(rows);
    for (auto part = children_.begin(); part != children_.end() && !undecided_.empty(); ++part) {
      const Vector values = (*part)->evaluate(undecided_.rows());
      const ArgumentReader<std::int64_t> truths(values);
      const std::uint8_t* nulls = values.nulls();
      undecided_.keep_if([&](std::size_t index) {
        const bool is_null = nulls != nullptr && nulls[row_in(values, index)] != 0;
        unknown_[undecided_.positions()[index]] |= is_null ? 1 : 0;
        return is_null || truths[index] != deciding;
      });
    }
    for (const std::uint32_t row : undecided_.positions()) {
      result.mutable_values<std::int64_t>()[row] = unknown_[row] != 0 ? 0 : 1 - deciding;
      if (unknown_[row] != 0) {
        result.mutable_nulls()[row] = 1;
      }
    }
    return result;
  }

  /// Here NULL is as good as FALSE, so a part of an AND guards the later ones by either.
  void select(const ActiveRows& rows, Positions& selected) override {
    undecided_.reset(rows);
    for (auto part = children_.begin(); part != children_.end() && !undecided_.empty(); ++part) {
      (*part)->select(undecided_.rows(), chosen_);
      if (is_and()) {
        undecided_.assign(undecided_, chosen_);
      } else {
        undecided_.remove(chosen_);
      }
    }
    if (!is_and()) {
      chosen_.clear();
      chosen_.append(undecided_.positions());
      undecided_.reset(rows);
      undecided_.remove(chosen_);
    }
    selected.clear();
    selected.append(undecided_.positions());
  }

 private:
  bool is_and() const { return node_.kind == Expression::Kind::kAnd; }

  Buffer<std::uint8_t> unknown_;
};

class CaseStep final : public LazyStep {
 public:
  using LazyStep::LazyStep;

  Vector evaluate(const ActiveRows& rows) override {
    // A constant ELSE is written first, which saves finding the rows that are left for it.
    const Expression& otherwise = *node_.children.back();
    const bool is_prefilled = otherwise.is_constant() && !otherwise.value.is_null();
    Vector result = is_prefilled ? Vector::repeated(otherwise.value, rows.count).retyped(node_.type)
                                 : Vector(node_.type, rows.count);
    undecided_.reset(rows);
    for (std::size_t index = 0; index + 1 < children_.size() && !undecided_.empty(); index += 2) {
      children_[index]->select(undecided_.rows(), chosen_);
      if (chosen_.empty()) {
        continue;
      }
      taken_.assign(undecided_, chosen_);
      scatter(children_[index + 1]->evaluate(taken_.rows()), taken_.positions(), result);
      if (!is_prefilled || index + 3 < children_.size()) {
        undecided_.remove(chosen_);
      }
    }
    if (!is_prefilled && !undecided_.empty()) {
      scatter(children_.back()->evaluate(undecided_.rows()), undecided_.positions(), result);
    }
    return result;
  }

 private:
  Subset taken_;
};

class CoalesceStep final : public LazyStep {
 public:
  using LazyStep::LazyStep;

  Vector evaluate(const ActiveRows& rows) override {
    Vector result(node_.type, rows.count);
    undecided_.reset(rows);
    for (auto next = children_.begin(); next != children_.end() && !undecided_.empty(); ++next) {
      const Vector values = (*next)->evaluate(undecided_.rows());
      if (next == children_.begin() && values.nulls() == nullptr) {
        return values.retyped(node_.type);
      }
      scatter(values, undecided_.positions(), result);
      undecided_.keep_if([&](std::size_t index) { return values.is_null(row_in(values, index)); });
    }
    return result;
  }
};

}  // namespace

StepPtr make_lazy_step(const Expression& node, std::vector<StepPtr> children) {
  switch (node.kind) {
    case Expression::Kind::kCase:
      return std::make_unique<CaseStep>(node, std::move(children));
    case Expression::Kind::kCoalesce:
      return std::make_unique<CoalesceStep>(node, std::move(children));
    default:
      return std::make_unique<JunctionStep>(node, std::move(children));
  }
}

}  // namespace hermod::query
