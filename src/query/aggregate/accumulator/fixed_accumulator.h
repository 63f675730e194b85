#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/encoding.h"
#include "query/aggregate/accumulator/accumulator.h"
#include "query/aggregate/zeroed_array.h"

namespace hermod::query {

/// A result as Value::slot() has it, or nothing for NULL.
using ResultSlot = std::optional<std::int64_t>;

inline ResultSlot slot_of(double value) {
  return std::bit_cast<std::int64_t>(value);
}

struct NumberPair {
  double first;
  double second;
};

/// For states of a few plain words, which are all zero just until they have a row, and are
/// saved as they lie.
/// A Rule has the types State and Input (void if it reads no values), and these const members:
///
///     void add(State&, Input)
///     State summarise(std::span<const Input>)     rows of one group, in a loop that vectorises
///     void merge(State&, const State&)
///     ResultSlot finish(const State&)
///
/// One whose Input is a NumberPair takes two arguments, and needs no summarise().
template <typename Rule>
class FixedAccumulator final : public Accumulator {
  using State = typename Rule::State;
  using Input = typename Rule::Input;

 public:
  FixedAccumulator(Type type, Rule rule) : type_(type), rule_(rule) {}

  std::size_t bytes_for(std::size_t groups) const override { return states_.bytes_for(groups); }
  void reserve(std::size_t groups) override { states_.reserve(groups); }

  void update(const RowGroups& groups, Columns arguments) override {
    // A copy, which the compiler knows that no store to a state can change.
    const Rule rule = rule_;
    if constexpr (std::is_void_v<Input>) {
      if (groups.numbers == nullptr) {
        rule.merge(states_[groups.shared], rule.summarise(groups.row_count));
      } else {
        scatter(groups, [rule](State& state, std::size_t) { rule.add(state); });
      }
    } else if constexpr (std::is_same_v<Input, NumberPair>) {
      const auto* firsts = arguments[0].values<double>();
      const auto* seconds = arguments[1].values<double>();
      for (std::size_t row = 0; row < groups.row_count; ++row) {
        rule.add(states_[groups[row]], {firsts[row], seconds[row]});
      }
    } else {
      const Input* values = arguments.front().values<Input>();
      if (groups.numbers == nullptr) {
        rule.merge(states_[groups.shared], rule.summarise({values, groups.row_count}));
      } else {
        scatter(groups, [=](State& state, std::size_t row) { rule.add(state, values[row]); });
      }
    }
  }

  bool knows_filled() const override { return true; }

  void flag_filled(GroupNumber first, std::span<std::uint8_t> flags) const override {
    using Words = std::array<std::uint64_t, sizeof(State) / sizeof(std::uint64_t)>;
    const State* state = &states_[first];
    for (std::uint8_t& flag : flags) {
      std::uint64_t any = 0;
      for (const std::uint64_t word : std::bit_cast<Words>(*state++)) {
        any |= word;
      }
      flag |= any != 0 ? 1 : 0;
    }
  }

  Vector save(GroupList groups) const override {
    Vector saved(Type::kVarchar, groups.size());
    auto* next = saved.mutable_values<std::string_view>();
    for (const GroupNumber group : groups) {
      *next++ = bytes_of(std::span(&states_[group], 1));
    }
    return saved;
  }

  void merge(const RowGroups& groups, const Vector& saved) override {
    const auto* bytes = saved.values<std::string_view>();
    for (std::size_t row = 0; row < groups.row_count; ++row) {
      rule_.merge(states_[groups[row]], ByteReader(bytes[row]).fixed<State>());
    }
  }

  Vector finish(GroupList groups) override {
    Vector results(type_, groups.size());
    char* slots = results.mutable_values<char>();
    for (std::size_t row = 0; row < groups.size(); ++row) {
      const ResultSlot result = rule_.finish(states_[groups[row]]);
      store(slots + row * sizeof(std::int64_t), result.value_or(0));
      if (!result) {
        results.mutable_nulls()[row] = 1;
      }
    }
    return results;
  }

 private:
  template <typename Visit>
  void scatter(const RowGroups& groups, Visit visit) {
    visit_scattered(std::span(states_.data(), states_.capacity()),
                    {groups.numbers, groups.row_count}, visit);
  }

  const Type type_;
  const Rule rule_;
  ZeroedArray<State> states_;
};

template <typename Rule>
AccumulatorPtr make_fixed_accumulator(Type type, Rule rule) {
  return std::make_unique<FixedAccumulator<Rule>>(type, rule);
}

}  // namespace hermod::query
