#pragma once

#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "base/encoding.h"
#include "query/aggregate/accumulator/accumulator.h"
#include "query/aggregate/zeroed_array.h"

namespace hermod::query {

/// The base for states that own memory, which each reports as `heap_bytes()`.
template <typename State>
class GrowingAccumulator : public Accumulator {
 public:
  std::size_t bytes_for(std::size_t groups) const override {
    return peak_capacity(states_.size(), groups) * sizeof(State) + heap_bytes_;
  }

  void reserve(std::size_t groups) final { states_.resize(grown_capacity(states_.size(), groups)); }

  Vector save(GroupList groups) const final {
    Vector saved(Type::kVarchar, groups.size());
    auto* next = saved.mutable_values<std::string_view>();
    for (const GroupNumber group : groups) {
      *next++ = save_state(states_[group], saved.arena());
    }
    return saved;
  }

  void merge(const RowGroups& groups, const Vector& saved) final {
    change_states(groups, [&](State& state, std::size_t row) {
      merge_state(state, ByteReader(saved.string_at(row)));
    });
  }

  Vector finish(GroupList groups) final {
    VectorBuilder results(type_);
    for (const GroupNumber group : groups) {
      finish_state(states_[group], results);
    }
    return results.finish();
  }

 protected:
  explicit GrowingAccumulator(Type type) : type_(type) {}

  /// Calls change(state, row) for each row, and counts the memory that the states gain.
  template <typename Change>
  void change_states(const RowGroups& groups, Change change) {
    std::size_t gained = 0;
    const auto counted_change = [&](State& state, std::size_t row) {
      const std::size_t before = state.heap_bytes();
      change(state, row);
      gained += state.heap_bytes() - before;
    };
    if (groups.numbers != nullptr) {
      visit_scattered(std::span(states_), {groups.numbers, groups.row_count}, counted_change);
    } else {
      for (std::size_t row = 0; row < groups.row_count; ++row) {
        counted_change(states_[groups.shared], row);
      }
    }
    heap_bytes_ += gained;
  }

 private:
  /// The bytes may lie in the state or in the arena.
  virtual std::string_view save_state(const State& state, Arena& arena) const = 0;
  virtual void merge_state(State& state, ByteReader saved) const = 0;
  virtual void finish_state(State& state, VectorBuilder& results) const = 0;

  const Type type_;
  std::vector<State> states_;
  std::atomic<std::size_t> heap_bytes_ = 0;
};

/// Calls visit(key_at) with a function from a row to the OrderedKey of a vector of numbers.
template <typename Visit>
void with_ordered_keys(const Vector& numbers, Visit visit) {
  if (numbers.type() == Type::kDouble) {
    visit([values = numbers.values<double>()](std::size_t row) {
      return key_of_double(values[row]);
    });
  } else {
    visit([values = numbers.values<std::int64_t>()](std::size_t row) { return values[row]; });
  }
}

}  // namespace hermod::query
