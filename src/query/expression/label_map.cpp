#include "query/expression/label_map.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/error.h"
#include "query/expression/kernel.h"

namespace hermod::query {
namespace {

/// The distinct strings of a flat vector.
class DictionaryOfResults final : public Dictionary {
 public:
  explicit DictionaryOfResults(Vector strings)
      : strings_(std::move(strings)),
        terms_(strings_.values<std::string_view>(),
               strings_.values<std::string_view>() + strings_.size()) {
    // The results for neighbouring terms are often equal.
    terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
    std::ranges::sort(terms_);
    terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
  }

  std::uint32_t size() const override { return static_cast<std::uint32_t>(terms_.size()); }
  std::string_view term(Label label) const override { return terms_[label]; }
  Label label_of(std::string_view term) const {
    return static_cast<Label>(std::ranges::lower_bound(terms_, term) - terms_.begin());
  }

 private:
  const Vector strings_;
  std::vector<std::string_view> terms_;
};

/// The labels from `first` on, where the one past the last stands for NULL.
Vector labels_from(const Vector& sample, Label first, std::size_t count) {
  Vector terms = Vector::labelled(sample.type(), count, sample.dictionary());
  auto* labels = terms.mutable_values<Label>();
  std::iota(labels, labels + count, first);
  if (labels[count - 1] == sample.dictionary()->size()) {
    labels[count - 1] = 0;
    terms.mutable_nulls()[count - 1] = 1;
  }
  return terms;
}

}  // namespace

std::optional<LabelMap> LabelMap::of(const Vector& sample, Type result, const Function& function) {
  constexpr Label kTermsAtOnce = 256;
  constexpr std::size_t kMaxBytes = 4 << 20;
  const Label end = sample.dictionary()->size() + 1;
  VectorBuilder results(result);
  try {
    for (Label first = 0; first < end; first += kTermsAtOnce) {
      const std::size_t count = std::min(kTermsAtOnce, end - first);
      const Vector some = function(labels_from(sample, first, count));
      for (std::size_t row = 0; row < count; ++row) {
        results.add(some, row_in(some, row));
        if (results.allocated_bytes() > kMaxBytes) {
          return std::nullopt;
        }
      }
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return LabelMap(results.finish());
}

LabelMap::LabelMap(const Vector& results) : type_(results.type()), labels_(results.size()) {
  // Under a NULL lies the empty string, which is the first term, as a labelled vector requires.
  const auto dictionary = std::make_shared<DictionaryOfResults>(results);
  for (std::size_t entry = 0; entry < results.size(); ++entry) {
    labels_[entry] = dictionary->label_of(results.string_at(entry));
  }
  dictionary_ = dictionary;
  if (results.nulls() != nullptr) {
    nulls_.append({results.nulls(), results.size()});
    makes_nulls_ = std::count(nulls_.begin(), nulls_.end() - 1, 1) > 0;
  }
}

Vector LabelMap::apply(const Vector& column) const {
  const std::span<const Label> labels(column.values<Label>(), column.size());
  const auto null_entry = static_cast<Label>(labels_.size() - 1);
  const auto look_up = [&](const auto* table, auto* out) {
    const std::uint8_t* nulls = column.nulls();
    for (std::size_t row = 0; row < labels.size(); ++row) {
      out[row] = table[nulls != nullptr && nulls[row] != 0 ? null_entry : labels[row]];
    }
  };
  Vector mapped = Vector::labelled(type_, labels.size(), dictionary_);
  look_up(labels_.data(), mapped.mutable_values<Label>());
  if (!nulls_.empty() && (column.nulls() != nullptr || makes_nulls_)) {
    look_up(nulls_.data(), mapped.mutable_nulls());
  }
  return mapped;
}

}  // namespace hermod::query
