#pragma once

#include <cstdint>

namespace hermod::cluster {

/// Unpredictable, and never 0.
std::uint64_t random_id();

}  // namespace hermod::cluster
