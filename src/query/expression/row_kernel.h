#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/time.h"
#include "query/expression/expression.h"
#include "query/expression/kernel.h"

namespace hermod::query {

/// A TIMESTAMP in the signature of a row function, where a plain integer is a BIGINT.
struct Instant {
  Timestamp time;
};

/// A Kernel made of a C++ function of one row, and the SQL types that its signature implies.
///
/// The function takes std::int64_t, double, Instant or std::string_view for each leading argument,
/// and is not called for a row in which any argument is NULL. It returns one of those or bool,
/// perhaps in a std::optional; a view must point into an argument or at a literal. To build a
/// string, it returns nothing and first takes an empty std::string& to append to. It is noexcept
/// if no value can make it fail.
struct RowKernel {
  template <typename Function>
  explicit RowKernel(Function function);

  std::vector<Type> parameters;
  Type result = Type::kVarchar;
  bool fallible = true;
  Kernel kernel;
};

namespace detail {

template <typename T, Type kSqlType, typename Held = T>
struct ScalarMapping {
  static constexpr Type kType = kSqlType;
  using Stored = Held;

  static void write(Vector& result, std::size_t row, T value) {
    result.mutable_values<Held>()[row] = value;
  }
};

template <typename T>
struct Mapping;
template <>
struct Mapping<bool> : ScalarMapping<bool, Type::kBoolean, std::int64_t> {};
template <>
struct Mapping<std::int64_t> : ScalarMapping<std::int64_t, Type::kBigint> {};
template <>
struct Mapping<double> : ScalarMapping<double, Type::kDouble> {};
template <>
struct Mapping<std::string_view> : ScalarMapping<std::string_view, Type::kVarchar> {};

template <>
struct Mapping<Instant> : ScalarMapping<Timestamp, Type::kTimestamp> {
  static void write(Vector& result, std::size_t row, Instant value) {
    ScalarMapping::write(result, row, value.time);
  }
};

template <typename T>
struct Mapping<std::optional<T>> : Mapping<T> {
  static void write(Vector& result, std::size_t row, const std::optional<T>& value) {
    Mapping<T>::write(result, row, value.value_or(T()));
    if (!value) {
      result.mutable_nulls()[row] = 1;
    }
  }
};

template <typename Result, typename... Parameters>
struct RowLoop {
  static constexpr bool kBuildsString = std::is_void_v<Result>;
  using Returned = Mapping<std::conditional_t<kBuildsString, std::string_view, Result>>;

  template <typename Function>
  static void fill(const Function& function, Vector& result,
                   ArgumentReader<typename Mapping<Parameters>::Stored>... readers) {
    const std::uint8_t* nulls = result.nulls();
    [[maybe_unused]] std::string built;
    for (std::size_t row = 0, rows = result.size(); row < rows; ++row) {
      if (nulls != nullptr && nulls[row] != 0) {
        result.mutable_values<typename Returned::Stored>()[row] = {};
      } else if constexpr (kBuildsString) {
        built.clear();
        function(built, Parameters{readers[row]}...);
        set_string(result, row, built);
      } else {
        Returned::write(result, row, function(Parameters{readers[row]}...));
      }
    }
  }

  template <typename Function, std::size_t... kIndex>
  static Vector run(const Function& function, Arguments arguments, std::index_sequence<kIndex...>) {
    Vector result = result_for(Returned::kType, arguments);
    fill(function, result,
         ArgumentReader<typename Mapping<Parameters>::Stored>(arguments[kIndex])...);
    if constexpr (is_string(Returned::kType) && !kBuildsString) {
      (result.keep_alive(arguments[kIndex]), ...);
    }
    return result;
  }

  template <typename Function>
  static void describe(Function function, RowKernel& out) {
    out.parameters = {Mapping<Parameters>::kType...};
    out.result = Returned::kType;
    out.fallible = !std::is_nothrow_invocable_v<Function, Parameters...>;
    out.kernel = [function = std::move(function)](Arguments arguments) {
      return run(function, arguments, std::index_sequence_for<Parameters...>());
    };
  }
};

template <typename Result, typename... Parameters>
RowLoop<Result, Parameters...> loop_for(const std::function<Result(Parameters...)>&);
template <typename... Parameters>
RowLoop<void, Parameters...> loop_for(const std::function<void(std::string&, Parameters...)>&);

}  // namespace detail

template <typename Function>
RowKernel::RowKernel(Function function) {
  using Loop = decltype(detail::loop_for(std::function(function)));
  Loop::describe(std::move(function), *this);
}

}  // namespace hermod::query
