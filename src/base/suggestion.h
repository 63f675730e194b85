#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hermod {

/// `; did you mean "status"?` for the known name nearest to `name`, to end an error message with.
/// Empty if none is near.
std::string suggestion_for(std::string_view name, std::span<const std::string> known);

}  // namespace hermod
