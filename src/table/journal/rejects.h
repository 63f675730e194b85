#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/doclist.h"
#include "table/definition.h"
#include "table/write.h"

namespace hermod::table {

TableDefinition rejects_definition();

/// The rows of `_rejects` for what one table did not take.
Doclist reject_rows(std::span<const Reject> rejects, std::string_view table_name,
                    std::int64_t time);

}  // namespace hermod::table
