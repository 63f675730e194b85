#pragma once

#include <span>

#include "base/vector.h"
#include "proto/fragment.pb.h"

namespace hermod::query {

proto::RowBatch to_wire(const Batch& rows);
/// The vectors are flat, and own their strings. Throws kDamagedData.
Batch from_wire(const proto::RowBatch& sent, std::span<const Type> types);

}  // namespace hermod::query
