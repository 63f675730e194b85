#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/expression/expression.h"

namespace hermod::query {

class Call;
class Scope;

/// A scalar function or an operator, and its entry in docs/functions.md.
struct Function {
  /// The name and then its synonyms, with spaces between.
  std::string_view names;
  /// Such as `text, start[, length]` or `value, ...`. It sets how many arguments are taken.
  std::string_view parameters;
  std::string_view description;
  /// An expression and its value as text, which a test compares.
  std::string_view example;
  std::string_view result;
  ExpressionPtr (*bind)(Call& call);

  std::string_view name() const { return names.substr(0, names.find(' ')); }
};

struct FunctionGroup {
  std::string_view title;
  std::span<const Function> functions;
};

// One for each file of this folder.
FunctionGroup operators();
FunctionGroup general_functions();
FunctionGroup number_functions();
FunctionGroup string_functions();
FunctionGroup search_functions();
FunctionGroup time_functions();
FunctionGroup json_functions();
FunctionGroup time_part_functions();
FunctionGroup list_functions();
FunctionGroup format_functions();

std::span<const FunctionGroup> function_groups();
/// By a name in lower case. Null if there is none.
const Function* find_function(std::string_view name);
std::vector<std::string> function_names();

/// `scope` may be null; now() and match('...') need it.
ExpressionPtr bind_call(const Function& function, std::vector<ExpressionPtr> arguments,
                        Scope* scope);

}  // namespace hermod::query
