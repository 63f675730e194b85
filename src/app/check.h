#pragma once

#include <string>

namespace hermod::app {

/// `hermod check`. Returns the exit status.
int check(const std::string& directory);

}  // namespace hermod::app
