#pragma once

#include <string_view>

#include "index/predicate.h"
#include "proto/segment.pb.h"

namespace hermod::index {

/// The rows that may equal `value`, as far as the column's word index, if it has one, can tell.
PredicatePtr words_of_value(const Segment& segment, const proto::Column& column,
                            std::string_view value);

}  // namespace hermod::index
