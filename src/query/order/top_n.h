#pragma once

#include "query/order/row_shape.h"
#include "sort/top_rows.h"

namespace hermod::query {

// What the two forms of top-n share.

/// Counts the kept rows against the query's memory.
void reserve_for(const sort::TopRows& top, const OrderJob& job, Reservation& reservation);
void push_winners(sort::TopRows& top, const OrderJob& job, const RowShape& shape, const Sink& sink);

}  // namespace hermod::query
