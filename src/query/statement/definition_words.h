#pragma once

#include <array>
#include <string_view>

#include "sql/statement.h"
#include "table/definition.h"

/// How SQL spells the choices in a table's definition.
namespace hermod::query {

struct UnitSpelling {
  sql::PartitionUnit written;
  table::Partitioning::Unit stored;
  std::string_view keyword;
};

inline constexpr auto kUnits = std::to_array<UnitSpelling>({
    {sql::PartitionUnit::kValue, table::Partitioning::Unit::kValue, ""},
    {sql::PartitionUnit::kHour, table::Partitioning::Unit::kHour, "HOUR"},
    {sql::PartitionUnit::kDay, table::Partitioning::Unit::kDay, "DAY"},
    {sql::PartitionUnit::kMonth, table::Partitioning::Unit::kMonth, "MONTH"},
    {sql::PartitionUnit::kYear, table::Partitioning::Unit::kYear, "YEAR"},
});

/// By sort::Sampler.
inline constexpr auto kSamplers = std::to_array<std::string_view>({"random", "split", "interval"});

}  // namespace hermod::query
