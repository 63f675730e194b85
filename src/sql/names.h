#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sql/expression.h"

namespace hermod::sql {

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Which of `known` the name means: the one spelt exactly so, else, unless it is quoted, the only
/// one that differs just in case. Throws kBadRequest if several do.
std::optional<std::size_t> find_name(const Name& name, std::span<const std::string> known);

}  // namespace hermod::sql
