#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hermod::query {

/// What a request may do. Each level includes those before it.
enum class Access : std::uint8_t {
  kRead,   ///< SELECT, EXPLAIN, SHOW and DESCRIBE.
  kWrite,  ///< Also INSERT, UPDATE, DELETE, COMMIT, FLUSH and CREATE TABLE.
  kAdmin,
};

/// The tables and views that a request may do it to: by default, all.
class TableScope {
 public:
  TableScope() = default;
  /// Each pattern is an exact name, or the start of one followed by `*`.
  explicit TableScope(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {}

  bool is_limited() const { return patterns_.has_value(); }
  /// A limited scope contains no system table: it sees only their rows about its own tables.
  bool contains(std::string_view table) const;

  /// Throws kForbidden, in the same words whether or not the table exists.
  void require(std::string_view table) const;
  /// Throws kForbidden. `subject` is like "this statement".
  void require_unlimited(std::string_view subject) const;

 private:
  std::optional<std::vector<std::string>> patterns_;
};

}  // namespace hermod::query
