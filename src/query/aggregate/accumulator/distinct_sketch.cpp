#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/hash.h"
#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"
#include "query/aggregate/label_cache.h"

namespace hermod::query {
namespace {

/// For a standard error of 1.04 / sqrt(2^14), which is 0.8%.
constexpr int kRegisterBits = 14;
constexpr std::size_t kRegisters = std::size_t{1} << kRegisterBits;
constexpr std::size_t kMaxExactHashes = 512;
static_assert(kMaxExactHashes * sizeof(std::uint64_t) < kRegisters);

/// The hashes themselves while they are few, and then a HyperLogLog. Saved as whichever it holds;
/// the size tells which.
class DistinctHashes {
 public:
  std::size_t heap_bytes() const {
    return hashes_.capacity() * sizeof(std::uint64_t) + registers_.capacity();
  }

  void add(std::uint64_t hash) {
    if (!registers_.empty()) {
      add_to_registers(hash);
      return;
    }
    const auto place = std::ranges::lower_bound(hashes_, hash);
    if (place == hashes_.end() || *place != hash) {
      hashes_.insert(place, hash);
    }
    if (hashes_.size() > kMaxExactHashes) {
      use_registers();
    }
  }

  std::string_view saved() const {
    return registers_.empty() ? bytes_of<std::uint64_t>(hashes_)
                              : bytes_of<std::uint8_t>(registers_);
  }

  void merge(ByteReader saved) {
    if (saved.rest().size() == kRegisters) {
      use_registers();
      for (std::uint8_t& longest : registers_) {
        longest = std::max(longest, saved.fixed<std::uint8_t>());
      }
    }
    while (!saved.rest().empty()) {
      add(saved.fixed<std::uint64_t>());
    }
  }

  /// Ertl's improved estimator (2017), which needs no tables of bias.
  std::int64_t estimate() const {
    if (registers_.empty()) {
      return std::ssize(hashes_);
    }
    double harmonic = 0;
    double empty = 0;
    for (const std::uint8_t longest : registers_) {
      empty += longest == 0 ? 1 : 0;
      harmonic += longest == 0 ? 0 : std::ldexp(1.0, -longest);
    }
    harmonic += kRegisters * weight_of_empty(empty / kRegisters);
    return std::llround(kRegisters * kRegisters / (2 * std::numbers::ln2 * harmonic));
  }

 private:
  /// The series x + x^2 + 2 x^4 + 4 x^8 + ..., which for x < 1 soon stops changing.
  static double weight_of_empty(double share) {
    double total = share;
    for (int term = 0; term < 32; ++term) {
      share *= share;
      total += std::ldexp(share, term);
    }
    return total;
  }

  void add_to_registers(std::uint64_t hash) {
    const auto run = static_cast<std::uint8_t>(std::countl_zero(hash | (kRegisters - 1)) + 1);
    std::uint8_t& longest = registers_[hash % kRegisters];
    longest = std::max(longest, run);
  }

  void use_registers() {
    registers_.resize(kRegisters);
    for (const std::uint64_t hash : std::exchange(hashes_, {})) {
      add_to_registers(hash);
    }
  }

  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint8_t> registers_;
};

class DistinctSketch final : public GrowingAccumulator<DistinctHashes> {
 public:
  DistinctSketch() : GrowingAccumulator(Type::kBigint) {}

  std::size_t bytes_for(std::size_t groups) const override {
    return GrowingAccumulator::bytes_for(groups) + label_hashes_.bytes();
  }

  void update(const RowGroups& groups, Columns arguments) override {
    const Vector& values = arguments.front();
    const auto add_each = [&](auto hash_at) {
      change_states(groups,
                    [&](DistinctHashes& state, std::size_t row) { state.add(hash_at(row)); });
    };
    if (!is_string(values.type())) {
      with_ordered_keys(values, [&](auto key_at) {
        add_each([&](std::size_t row) { return hash_integer(key_at(row)); });
      });
    } else if (std::uint64_t* known = label_hashes_.entries_for(values)) {
      add_each([&, labels = values.values<Label>()](std::size_t row) {
        std::uint64_t& hash = known[labels[row]];
        if (hash == 0) {
          hash = hash_bytes(values.string_at(row));
        }
        return hash;
      });
    } else {
      add_each([&](std::size_t row) { return hash_bytes(values.string_at(row)); });
    }
  }

 private:
  std::string_view save_state(const DistinctHashes& state, Arena& /*arena*/) const override {
    return state.saved();
  }
  void merge_state(DistinctHashes& state, ByteReader saved) const override { state.merge(saved); }
  void finish_state(DistinctHashes& state, VectorBuilder& results) const override {
    results.add_slot(state.estimate());
  }

  LabelCache<std::uint64_t> label_hashes_;
};

}  // namespace

AccumulatorPtr make_distinct_sketch() {
  return std::make_unique<DistinctSketch>();
}

}  // namespace hermod::query
