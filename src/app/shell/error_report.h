#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace hermod::app {

/// The message and, if the error has a position, its line with a caret under it. `statement` is a
/// view into `script`, whose lines are the ones counted.
std::string report_error(const Error& error, std::string_view script, std::string_view statement);

}  // namespace hermod::app
