#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace hermod::sql {

/// Views into the text that was split.
struct Script {
  /// Those that a semicolon ended, without it. Empty statements are left out.
  std::vector<std::string_view> statements;
  /// What follows the last semicolon; empty if that is only space and finished comments.
  std::string_view unfinished;
};

/// Splits at semicolons outside strings, quoted names and comments. Never fails.
Script split_script(std::string_view text);

/// The words of the language in upper case, for completion.
std::span<const std::string_view> keywords();

}  // namespace hermod::sql
