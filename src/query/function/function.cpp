#include "query/function/function.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

const std::map<std::string_view, const Function*>& functions_by_name() {
  static const auto by_name = [] {
    std::map<std::string_view, const Function*> found;
    for (const FunctionGroup& group : function_groups()) {
      for (const Function& function : group.functions) {
        for (std::string_view rest = function.names; !rest.empty();) {
          const std::string_view name = rest.substr(0, rest.find(' '));
          HERMOD_CHECK(found.emplace(name, &function).second);
          rest.remove_prefix(std::min(name.size() + 1, rest.size()));
        }
      }
    }
    return found;
  }();
  return by_name;
}

/// How many names a list of parameters has.
std::size_t count_parameters(std::string_view list) {
  std::size_t count = 0;
  bool in_name = false;
  for (const char letter : list) {
    const bool is_letter = (letter >= 'a' && letter <= 'z') || letter == '_';
    count += is_letter && !in_name ? 1 : 0;
    in_name = is_letter;
  }
  return count;
}

bool takes(const Function& function, std::size_t arguments) {
  const std::string_view list = function.parameters;
  const std::size_t optional_start = std::min(list.find('['), list.size());
  const std::size_t optional_end = std::min(list.rfind(']'), list.size());
  const std::size_t most = count_parameters(list);
  const std::size_t least =
      most - count_parameters(list.substr(optional_start, optional_end - optional_start));
  return arguments >= least && (arguments <= most || list.find("...") != list.npos);
}

}  // namespace

std::span<const FunctionGroup> function_groups() {
  static const std::array groups = {operators(),        general_functions(),   search_functions(),
                                    string_functions(), format_functions(),    number_functions(),
                                    time_functions(),   time_part_functions(), json_functions(),
                                    list_functions()};
  return groups;
}

const Function* find_function(std::string_view name) {
  const auto found = functions_by_name().find(name);
  return found == functions_by_name().end() ? nullptr : found->second;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& [name, function] : functions_by_name()) {
    if (count_parameters(name) > 0) {
      names.emplace_back(name);
    }
  }
  return names;
}

ExpressionPtr bind_call(const Function& function, std::vector<ExpressionPtr> arguments,
                        Scope* scope) {
  if (!takes(function, arguments.size())) {
    fail(ErrorCode::kTypeMismatch, "{}({}) cannot take {} argument{}; for example: {}",
         function.name(), function.parameters, arguments.size(), arguments.size() == 1 ? "" : "s",
         function.example);
  }
  Call call(function, std::move(arguments), scope);
  return function.bind(call);
}

ExpressionPtr make_call(std::string_view name, std::vector<ExpressionPtr> arguments) {
  const Function* function = find_function(name);
  if (function == nullptr) {
    fail(ErrorCode::kUnknownFunction, "unknown function \"{}\"", name);
  }
  return bind_call(*function, std::move(arguments), nullptr);
}

}  // namespace hermod::query
