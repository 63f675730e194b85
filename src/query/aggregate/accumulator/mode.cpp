#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Saved as the entries in any order, each as a varint count, a varint size and the value.
struct Frequencies {
  /// A string as it is, a number as the bytes of its OrderedKey.
  absl::flat_hash_map<std::string, std::uint64_t> counts;
  std::size_t value_bytes = 0;

  void add(std::string_view value, std::uint64_t count) {
    const auto [entry, is_new] =
        counts.try_emplace(absl::string_view(value.data(), value.size()), 0);
    entry->second += count;
    value_bytes += is_new ? value.size() : 0;
  }

  std::size_t heap_bytes() const {
    return counts.capacity() * sizeof(decltype(counts)::value_type) + value_bytes;
  }
};

class Mode final : public GrowingAccumulator<Frequencies> {
 public:
  explicit Mode(Type type) : GrowingAccumulator(type) {}

  void update(const RowGroups& groups, Columns arguments) override {
    const Vector& values = arguments.front();
    change_states(groups, [&](Frequencies& state, std::size_t row) {
      if (is_string(values.type())) {
        state.add(values.string_at(row), 1);
      } else {
        const OrderedKey key = key_of_slot(values.type(), values.slot_at(row));
        state.add(bytes_of(std::span(&key, 1)), 1);
      }
    });
  }

 private:
  std::string_view save_state(const Frequencies& state, Arena& arena) const override {
    Bytes saved;
    for (const auto& [value, count] : state.counts) {
      put_varint(saved, count);
      put_varint(saved, value.size());
      saved.append(value);
    }
    return arena.copy(view_of(saved));
  }

  void merge_state(Frequencies& state, ByteReader saved) const override {
    while (!saved.rest().empty()) {
      const std::uint64_t count = saved.varint();
      state.add(saved.bytes(saved.varint()), count);
    }
  }

  void finish_state(Frequencies& state, VectorBuilder& results) const override {
    const bool of_strings = is_string(results.type());
    const auto key_of = [](const std::string& bytes) {
      return ByteReader(bytes).fixed<OrderedKey>();
    };
    const auto best =
        std::ranges::min_element(state.counts, [&](const auto& left, const auto& right) {
          if (left.second != right.second) {
            return left.second > right.second;
          }
          return of_strings ? left.first < right.first : key_of(left.first) < key_of(right.first);
        });
    if (best == state.counts.end()) {
      results.add_null();
    } else if (of_strings) {
      results.add_string(best->first);
    } else {
      results.add_slot(slot_of_key(results.type(), key_of(best->first)));
    }
  }
};

}  // namespace

AccumulatorPtr make_mode(const AggregateCall& call) {
  return std::make_unique<Mode>(call.type);
}

}  // namespace hermod::query
