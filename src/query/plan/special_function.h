#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hermod::query {

/// A function that is no scalar one, as docs/functions.md lists it.
struct SpecialFunction {
  std::string_view name;
  std::string_view parameters;
  std::string_view description;
};

/// Throws kTypeMismatch unless the parameters allow so many. Those after a `[` are optional.
void check_argument_count(const SpecialFunction& function, std::size_t given);

std::vector<SpecialFunction> listed_aggregates();
std::vector<SpecialFunction> listed_window_functions();
/// Those that make rows, and random().
std::vector<SpecialFunction> listed_row_functions();
/// Of all three.
std::vector<std::string> listed_names();

}  // namespace hermod::query
