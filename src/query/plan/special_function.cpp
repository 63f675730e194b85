#include "query/plan/special_function.h"

#include <algorithm>

#include "base/error.h"

namespace hermod::query {
namespace {

std::size_t count_parameters(std::string_view list) {
  return list.empty() ? 0 : std::ranges::count(list, ',') + 1;
}

}  // namespace

void check_argument_count(const SpecialFunction& function, std::size_t given) {
  const std::string_view list = function.parameters;
  if (given < count_parameters(list.substr(0, list.find('['))) || given > count_parameters(list)) {
    fail(ErrorCode::kTypeMismatch, "{}({}) cannot take {} argument{}", function.name, list, given,
         given == 1 ? "" : "s");
  }
}

std::vector<SpecialFunction> listed_row_functions() {
  return {
      {"unnest", "list", "In a select list: a row for each item, as text."},
      {"generate_series", "start[, stop, step]",
       "In FROM: numbers, or times with an interval as the step, up to and with `stop`. A lone "
       "argument is the stop."},
      {"range", "start[, stop, step]", "The same, without `stop`."},
      {"random", "", "In a select list, WHERE or ORDER BY: a DOUBLE from 0 up to 1 for each row."},
      {"grouping", "key, ...",
       "Under ROLLUP, CUBE and GROUPING SETS: a bit for each key that the row totals over."},
  };
}

std::vector<std::string> listed_names() {
  std::vector<std::string> names;
  for (const auto& functions :
       {listed_aggregates(), listed_window_functions(), listed_row_functions()}) {
    for (const SpecialFunction& function : functions) {
      names.emplace_back(function.name);
    }
  }
  return names;
}

}  // namespace hermod::query
