#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/buffer.h"
#include "base/vector.h"

namespace hermod::query {

/// A function from strings to strings, computed for a whole dictionary. Its results are labels of
/// a dictionary of their own, so they group and sort as fast as a stored column.
class LabelMap {
 public:
  /// Gives a value for each row of a labelled vector, or a single one for all.
  using Function = std::function<Vector(const Vector&)>;

  /// For vectors with the dictionary of `sample`. Nothing if the results are large, or if the
  /// function fails for some term, which need not be that of any row that the query reads.
  static std::optional<LabelMap> of(const Vector& sample, Type result, const Function& function);

  Vector apply(const Vector& column) const;

 private:
  explicit LabelMap(const Vector& results);

  Type type_;
  std::shared_ptr<const Dictionary> dictionary_;
  // For each label, and then for NULL.
  Buffer<Label> labels_;
  /// Empty if no result is NULL.
  Buffer<std::uint8_t> nulls_;
  /// Whether the result for some term is NULL.
  bool makes_nulls_ = false;
};

}  // namespace hermod::query
