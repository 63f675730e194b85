#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ingest/row/row_builder.h"

// Every text is followed by kBufferPadding readable bytes.

namespace hermod::ingest {

/// Why some JSON was not read.
using JsonProblem = std::optional<std::string>;

/// Gives the fields of one object to the row in progress: nested ones under dotted names, arrays
/// as text. The values last until this thread's next call of either function here.
JsonProblem read_json_row(std::string_view text, RowBuilder& rows);

struct JsonMember {
  std::string_view name;
  /// As written. Empty if the object has no such member.
  std::string_view json;
};

/// Finds the named members of one object, without looking inside them.
JsonProblem find_json_members(std::string_view text, std::span<JsonMember> members);

}  // namespace hermod::ingest
