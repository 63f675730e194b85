#include "query/order/order_job.h"

#include <algorithm>

namespace hermod::query {
namespace {

std::size_t typical_bytes(Type type) {
  constexpr std::size_t kTextBytes = 256;
  constexpr std::size_t kVarcharBytes = 48;
  if (!is_string(type)) {
    return sizeof(std::int64_t);
  }
  return type == Type::kText ? kTextBytes : kVarcharBytes;
}

}  // namespace

std::uint64_t OrderJob::scan_rows() const {
  std::uint64_t rows = 0;
  for (SegmentIndex segment = 0; segment < scan->segment_count(); ++segment) {
    rows += scan->segment(segment).row_count();
  }
  return rows;
}

std::size_t OrderJob::row_bytes() const {
  std::size_t bytes = 0;
  for (const Type type : input.types()) {
    bytes += typical_bytes(type);
  }
  for (const OrderKey& key : keys) {
    bytes += key.expression->is_input() ? 0 : typical_bytes(key.expression->type);
  }
  return bytes;
}

std::size_t OrderJob::step_bytes() const {
  constexpr std::size_t kMostBytes = 8 << 20;
  constexpr std::size_t kStepsInBudget = 32;
  return std::min(context.memory().limit() / kStepsInBudget, kMostBytes);
}

sort::SortResources OrderJob::sort_resources() const {
  return {.memory = &context.memory(),
          .spill_directory = context.spill_directory(),
          .check_running = [&running = context] { running.check_running(); }};
}

}  // namespace hermod::query
