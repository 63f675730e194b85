#include "sql/names.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"

namespace hermod::sql {

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left == right || folded(left) == folded(right);
}

std::optional<std::size_t> find_name(const Name& name, std::span<const std::string> known) {
  const auto exact = std::find(known.begin(), known.end(), name.text);
  if (exact != known.end()) {
    return exact - known.begin();
  }
  if (name.quoted) {
    return std::nullopt;
  }
  const std::string wanted = folded(name.text);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (folded(known[i]) != wanted) {
      continue;
    }
    if (found) {
      fail_at(name.position, ErrorCode::kBadRequest,
              R"("{}" could mean "{}" or "{}"; spell it exactly)", name.text, known[*found],
              known[i]);
    }
    found = i;
  }
  return found;
}

}  // namespace hermod::sql
