#include "table/plain_name.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/error.h"

namespace hermod::table {

void check_plain_name(std::string_view owner, std::string_view name) {
  constexpr std::size_t kMaxBytes = 200;
  const auto is_allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || name.size() > kMaxBytes || name.front() == '.' ||
      !std::all_of(name.begin(), name.end(), is_allowed)) {
    fail(ErrorCode::kBadRequest,
         "{}'s name is 1 to {} letters, digits, '-', '_' or '.', and does not start with '.'",
         owner, kMaxBytes);
  }
}

}  // namespace hermod::table
