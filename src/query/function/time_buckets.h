#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "base/time.h"
#include "query/expression/expression.h"

namespace hermod::query {

// Kernels that give the start of the bucket which holds each time of one argument.

/// Buckets of `width` nanoseconds, one of which starts at `origin`.
Kernel fixed_bucket_kernel(std::size_t argument, std::int64_t width, Timestamp origin);

/// Any buckets that are unbroken stretches of time.
Kernel calendar_bucket_kernel(std::size_t argument, std::function<Timestamp(Timestamp)> start_of);

}  // namespace hermod::query
