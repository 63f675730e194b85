#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/plan/planner.h"
#include "query/statement/services.h"

namespace hermod::query {

/// Those that are computed when they are read. `_rejects` is a stored table.
std::vector<std::string> system_table_names();
/// By exact name.
std::optional<ComputedTable> compute_system_table(std::string_view name, const Services& services);

}  // namespace hermod::query
