#include <compare>

#include "base/hash.h"
#include "query/expression/build.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

ExpressionPtr bind_coalesce(Call& call) {
  return make_coalesce(call.arguments());
}

ExpressionPtr bind_nullif(Call& call) {
  return make_case({make_comparison(Comparison::kEqual, call.argument(0), call.argument(1)),
                    make_constant(Value::null(call.type_of(0))), call.argument(0)});
}

ExpressionPtr bind_if(Call& call) {
  return make_case(call.arguments());
}

OrderedKey rank_of(double value) {
  return key_of_double(value);
}

template <typename T>
T rank_of(T value) {
  return value;
}

/// The value that `Wins` against the others, which may be NULL.
template <typename T, typename Wins>
Vector extreme(Arguments candidates) {
  Vector result = Vector::repeated(Value::null(candidates[0].type()), row_count_of(candidates));
  T* best = result.mutable_values<T>();
  std::uint8_t* empty = result.mutable_nulls();
  for (const Vector& candidate : candidates) {
    const ArgumentReader<T> values(candidate);
    for (std::size_t row = 0; row < result.size(); ++row) {
      if (!candidate.is_null(row_in(candidate, row)) &&
          (empty[row] != 0 || Wins()(rank_of(values[row]), rank_of(best[row])))) {
        best[row] = values[row];
        empty[row] = 0;
      }
    }
    if (is_string(result.type())) {
      result.keep_alive(candidate);
    }
  }
  return result;
}

template <typename Wins>
ExpressionPtr bind_extreme(Call& call) {
  call.infallible().giving(common_refinement(call.arguments()));
  const Type type = unify_types(call.arguments());
  if (is_string(type)) {
    return call.computed_by(type, extreme<std::string_view, Wins>);
  }
  return call.computed_by(
      type, type == Type::kDouble ? extreme<double, Wins> : extreme<std::int64_t, Wins>);
}

ExpressionPtr bind_typeof(Call& call) {
  return make_constant(Value::string(std::string(name_of(call.type_of(0)))));
}

Vector hash_rows(Arguments arguments) {
  const Vector& values = arguments[0];
  Vector result = result_for(Type::kBigint, arguments);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::uint64_t hash = is_string(values.type())
                                   ? hash_bytes(values.string_at(row))
                                   : hash_integer(key_of_slot(values.type(), values.slot_at(row)));
    result.mutable_values<std::int64_t>()[row] = static_cast<std::int64_t>(hash >> 1);
  }
  clear_under_nulls(result);
  return result;
}

ExpressionPtr bind_hash(Call& call) {
  return call.infallible().computed_by(Type::kBigint, hash_rows);
}

constexpr Function kGeneralFunctions[] = {
    {"coalesce ifnull", "value, ...", "The first value that is not NULL.", "coalesce(NULL, 2, 3)",
     "2", bind_coalesce},
    {"nullif", "value, unwanted", "NULL if both are equal, else the first.", "nullif('-', '-')",
     "NULL", bind_nullif},
    {"if", "condition, then, otherwise", "A CASE with one branch.", "if(1 > 2, 'yes', 'no')", "no",
     bind_if},
    {"greatest", "value, ...", "The greatest value that is not NULL.", "greatest(1, NULL, 3)", "3",
     bind_extreme<std::greater<>>},
    {"least", "value, ...", "The least value that is not NULL.", "least('b', 'a')", "a",
     bind_extreme<std::less<>>},
    {"typeof", "value", "The name of the value's type.", "typeof(1 / 2)", "DOUBLE", bind_typeof},
    {"hash", "value", "A stable BIGINT that is never negative, for sampling and shuffling.",
     "hash('trace-1') % 100 < 100", "true", bind_hash},
};

}  // namespace

FunctionGroup general_functions() {
  return {"Any type", kGeneralFunctions};
}

}  // namespace hermod::query
