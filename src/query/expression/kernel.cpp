#include "query/expression/kernel.h"

#include <algorithm>

#include "base/error.h"

namespace hermod::query {
namespace {

constexpr std::size_t kMaxStringBytes = std::size_t{16} << 20;
/// These strings live for one batch and so are not counted against the query's memory.
constexpr std::size_t kMaxBatchBytes = std::size_t{256} << 20;

void add_nulls(const std::uint8_t* __restrict source, std::size_t rows,
               std::uint8_t* __restrict target) {
  for (std::size_t row = 0; row < rows; ++row) {
    target[row] |= source[row];
  }
}

template <typename T>
void clear_where(const std::uint8_t* __restrict nulls, std::size_t rows, T* __restrict values) {
  for (std::size_t row = 0; row < rows; ++row) {
    values[row] = nulls[row] != 0 ? T() : values[row];
  }
}

}  // namespace

std::size_t row_count_of(Arguments arguments) {
  for (const Vector& argument : arguments) {
    if (argument.size() != 1) {
      return argument.size();
    }
  }
  return 1;
}

Vector result_for(Type type, Arguments arguments) {
  Vector result(type, row_count_of(arguments));
  for (const Vector& argument : arguments) {
    if (argument.nulls() != nullptr && argument.size() == result.size()) {
      add_nulls(argument.nulls(), result.size(), result.mutable_nulls());
    } else if (argument.is_null(0)) {
      std::fill_n(result.mutable_nulls(), result.size(), 1);
    }
  }
  return result;
}

void clear_under_nulls(Vector& result) {
  if (result.nulls() == nullptr) {
    return;
  }
  if (is_string(result.type())) {
    clear_where(result.nulls(), result.size(), result.mutable_values<std::string_view>());
  } else if (result.type() == Type::kDouble) {
    clear_where(result.nulls(), result.size(), result.mutable_values<double>());
  } else {
    clear_where(result.nulls(), result.size(), result.mutable_values<std::int64_t>());
  }
}

void check_string_size(std::size_t bytes) {
  if (bytes > kMaxStringBytes) {
    fail(ErrorCode::kLimitExceeded, "a computed string would pass the row limit of {} MiB",
         kMaxStringBytes >> 20);
  }
}

void check_batch_size(std::size_t bytes) {
  if (bytes > kMaxBatchBytes) {
    fail(ErrorCode::kLimitExceeded,
         "the strings computed for one batch of rows pass the limit of {} MiB; make them shorter, "
         "for example with left()",
         kMaxBatchBytes >> 20);
  }
}

void set_string(Vector& result, std::size_t row, std::string_view text) {
  check_string_size(text.size());
  check_batch_size(result.arena().allocated_bytes() + text.size());
  result.mutable_values<std::string_view>()[row] = result.arena().copy(text);
}

}  // namespace hermod::query
