#include <algorithm>
#include <string>
#include <utility>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"
#include "query/expression/kernel.h"

namespace hermod::query {
namespace {

/// In any order, each as its key and then its text; both are a varint size and the bytes.
struct Pieces {
  Bytes encoded;

  void put(std::string_view bytes) {
    put_varint(encoded, bytes.size());
    encoded.append(bytes);
  }

  /// Twice the bytes, so that the buffer's next doubling is counted before it happens.
  std::size_t heap_bytes() const {
    return encoded.empty() ? 0 : 2 * encoded.size() + kBufferPadding;
  }
};

class Concatenation final : public GrowingAccumulator<Pieces> {
 public:
  Concatenation() : GrowingAccumulator(Type::kVarchar) {}

  void update(const RowGroups& groups, Columns arguments) override {
    change_states(groups, [&](Pieces& state, std::size_t row) {
      state.put(arguments[1].string_at(row));
      state.put(arguments[0].string_at(row));
    });
  }

 private:
  std::string_view save_state(const Pieces& state, Arena& /*arena*/) const override {
    return view_of(state.encoded);
  }

  void merge_state(Pieces& state, ByteReader saved) const override {
    state.encoded.append(saved.rest());
  }

  void finish_state(Pieces& state, VectorBuilder& results) const override {
    if (state.encoded.empty()) {
      results.add_null();
      return;
    }
    std::vector<std::pair<std::string_view, std::string_view>> pieces;
    std::size_t bytes = 0;
    for (ByteReader in(view_of(state.encoded)); !in.rest().empty();) {
      const std::string_view key = in.bytes(in.varint());
      check_string_size(bytes += pieces.emplace_back(key, in.bytes(in.varint())).second.size());
    }
    std::ranges::sort(pieces);
    std::string whole;
    for (const auto& [key, text] : pieces) {
      whole += text;
    }
    results.add_string(whole);
  }
};

}  // namespace

AccumulatorPtr make_concatenation() {
  return std::make_unique<Concatenation>();
}

}  // namespace hermod::query
