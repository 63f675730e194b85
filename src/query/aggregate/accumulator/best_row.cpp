#include <compare>
#include <string>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// A value of any type, as something that compares: a number has no text, and a string's key is 0.
struct Comparable {
  OrderedKey key = 0;
  std::string_view text;

  auto operator<=>(const Comparable&) const = default;
};

Comparable comparable_at(const Vector& vector, std::size_t row) {
  if (is_string(vector.type())) {
    return {.text = vector.string_at(row)};
  }
  return {.key = key_of_slot(vector.type(), vector.slot_at(row))};
}

struct HeldValue {
  OrderedKey key = 0;
  std::string text;

  Comparable view() const { return {key, text}; }
  void hold(Comparable value) {
    key = value.key;
    text = value.text;
  }
};

struct Leader {
  HeldValue rank;
  HeldValue result;
  /// The best label that this group has met in dictionary number `dictionary`, counted from 1.
  Label best_label = 0;
  std::uint32_t dictionary = 0;
  bool has_rows = false;

  std::size_t heap_bytes() const {
    return has_rows ? rank.text.capacity() + result.text.capacity() : 0;
  }
};

// A saved state is empty, or the rank and then the result, each as:
//   8 bytes  the key
//   varint   the size of the text, which follows

void put_comparable(Bytes& out, Comparable value) {
  put_fixed(out, value.key);
  put_varint(out, value.text.size());
  out.append(value.text);
}

Comparable read_comparable(ByteReader& saved) {
  const auto key = saved.fixed<OrderedKey>();
  return {key, saved.bytes(saved.varint())};
}

/// arg_min and arg_max, and min and max of strings, in which the rank is itself the result.
class BestRow final : public GrowingAccumulator<Leader> {
 public:
  explicit BestRow(const AggregateCall& call)
      : GrowingAccumulator(call.type),
        wants_least_(call.kind() == AggregateKind::kMin || call.kind() == AggregateKind::kArgMin),
        rank_is_result_(call.arguments.size() == 1) {}

  void update(const RowGroups& groups, Columns arguments) override {
    const Vector& ranks = arguments.back();
    const auto offer_row = [&](Leader& leader, std::size_t row) {
      const Comparable result = rank_is_result_ ? Comparable() : comparable_at(arguments[0], row);
      offer(leader, comparable_at(ranks, row), result);
    };
    if (ranks.dictionary() != nullptr) {
      update_by_labels(groups, ranks, offer_row);
    } else if (is_string(ranks.type())) {
      change_states(groups, offer_row);
    } else {
      update_by_numbers(groups, ranks, offer_row);
    }
  }

 private:
  template <typename T>
  bool beats(const T& left, const T& right) const {
    return wants_least_ ? left < right : right < left;
  }

  /// Only a row whose label is the best of its group so far has its string read.
  template <typename Offer>
  void update_by_labels(const RowGroups& groups, const Vector& ranks, Offer offer_row) {
    if (ranks.dictionary() != dictionary_) {
      dictionary_ = ranks.dictionary();
      ++dictionary_number_;
    }
    const auto* labels = ranks.values<Label>();
    change_states(groups, [&](Leader& leader, std::size_t row) {
      const bool may_win_tie = !rank_is_result_ && labels[row] == leader.best_label;
      if (leader.dictionary != dictionary_number_ || beats(labels[row], leader.best_label) ||
          may_win_tie) {
        leader.dictionary = dictionary_number_;
        leader.best_label = labels[row];
        offer_row(leader, row);
      }
    });
  }

  template <typename Offer>
  void update_by_numbers(const RowGroups& groups, const Vector& ranks, Offer offer_row) {
    with_ordered_keys(ranks, [&](auto key_at) {
      change_states(groups, [&](Leader& leader, std::size_t row) {
        if (!leader.has_rows || !beats(leader.rank.key, key_at(row))) {
          offer_row(leader, row);
        }
      });
    });
  }

  /// A tie goes to the lesser result, so that the order of the rows does not matter.
  void offer(Leader& leader, Comparable rank, Comparable result) const {
    if (!leader.has_rows || beats(rank, leader.rank.view()) ||
        (rank == leader.rank.view() && result < leader.result.view())) {
      leader.rank.hold(rank);
      leader.result.hold(result);
      leader.has_rows = true;
    }
  }

  std::string_view save_state(const Leader& leader, Arena& arena) const override {
    if (!leader.has_rows) {
      return {};
    }
    Bytes saved;
    put_comparable(saved, leader.rank.view());
    put_comparable(saved, leader.result.view());
    return arena.copy(view_of(saved));
  }

  void merge_state(Leader& leader, ByteReader saved) const override {
    if (!saved.rest().empty()) {
      const Comparable rank = read_comparable(saved);
      offer(leader, rank, read_comparable(saved));
    }
  }

  void finish_state(Leader& leader, VectorBuilder& results) const override {
    const HeldValue& result = rank_is_result_ ? leader.rank : leader.result;
    if (!leader.has_rows) {
      results.add_null();
    } else if (is_string(results.type())) {
      results.add_string(result.text);
    } else {
      results.add_slot(slot_of_key(results.type(), result.key));
    }
  }

  const bool wants_least_;
  const bool rank_is_result_;
  std::shared_ptr<const Dictionary> dictionary_;
  std::uint32_t dictionary_number_ = 0;
};

}  // namespace

AccumulatorPtr make_best_row(const AggregateCall& call) {
  return std::make_unique<BestRow>(call);
}

}  // namespace hermod::query
