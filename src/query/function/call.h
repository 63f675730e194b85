#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/time_zone.h"
#include "query/expression/row_kernel.h"
#include "query/function/function.h"

namespace hermod::query {

/// One use of a function while it is bound: checks and converts the arguments, then makes the node.
class Call {
 public:
  Call(const Function& function, std::vector<ExpressionPtr> arguments, Scope* scope)
      : function_(function), arguments_(std::move(arguments)), scope_(scope) {}

  std::string_view name() const { return function_.name(); }
  std::size_t size() const { return arguments_.size(); }
  std::vector<ExpressionPtr>& arguments() { return arguments_; }
  const ExpressionPtr& argument(std::size_t index) const { return arguments_[index]; }
  Type type_of(std::size_t index) const { return arguments_[index]->type; }
  /// False if there is no such argument.
  bool is(std::size_t index, Refinement refinement) const {
    return index < size() && arguments_[index]->refinement == refinement;
  }
  Scope& scope() const;

  /// Converts an argument as SQL does with no CAST: a literal to anything that it spells, a BIGINT
  /// to DOUBLE, a string to TIMESTAMP. Throws kTypeMismatch otherwise.
  Call& convert(std::size_t index, Type type);
  /// Converts every argument to BIGINT if they are all whole, else to DOUBLE, and returns which.
  Type convert_to_numbers();
  /// Adds an argument if the call ends before `index`.
  Call& default_to(std::size_t index, Value value);

  /// An argument that must be known, and not NULL, before any row is read.
  const Value& constant(std::size_t index, Type type);
  const std::string& constant_string(std::size_t index) {
    return constant(index, Type::kVarchar).as_string();
  }
  /// The same if it happens to be so, else null.
  const Value* if_constant(std::size_t index) const;
  /// The zone that an argument names; UTC if the call ends before it.
  TimeZone zone_at(std::size_t index);

  /// Declares that the result never falls as this argument rises, and is NULL only if it is.
  Call& rising_in(std::size_t index);
  /// Declares that no row can make the kernel raise an error.
  Call& infallible();
  Call& giving(Refinement refinement);

  /// The node, for arguments that are already converted.
  ExpressionPtr computed_by(Type result, Kernel kernel);
  /// The node for a function of one row, whose signature gives the types: see RowKernel.
  template <typename RowFunction>
  ExpressionPtr each_row(RowFunction function) {
    return with_row_kernel(RowKernel(std::move(function)));
  }

 private:
  ExpressionPtr with_row_kernel(RowKernel kernel);
  [[noreturn]] void reject(std::size_t index, std::string_view wanted) const;

  const Function& function_;
  std::vector<ExpressionPtr> arguments_;
  Scope* scope_;
  std::optional<std::size_t> rising_argument_;
  bool fallible_ = true;
  Refinement refinement_ = Refinement::kNone;
};

/// The `bind` of a function that needs nothing but its row function.
template <auto kRowFunction>
ExpressionPtr per_row(Call& call) {
  return call.each_row(kRowFunction);
}

}  // namespace hermod::query
