#pragma once

#include <cstdint>
#include <vector>

#include "query/expression/expression.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// What becomes of a row that finds no partner.
enum class Unmatched : std::uint8_t { kDropped, kPaddedWithNulls };

struct JoinRequest {
  /// Over each side's own columns, and pairwise held in the same way. NULL equals nothing.
  /// With no keys, every row is a partner of every other.
  std::vector<ExpressionPtr> probe_keys;
  std::vector<ExpressionPtr> build_keys;
  /// Over the output's columns; partners must pass it too. May be null.
  ExpressionPtr condition;
  Unmatched unmatched_probe = Unmatched::kDropped;
  Unmatched unmatched_build = Unmatched::kDropped;
};

/// A hash join. The output has the probing side's columns, then the building side's. The building
/// side is kept in memory; if it does not fit, both sides are partitioned on disk.
OperatorPtr make_join(OperatorPtr probe, OperatorPtr build, JoinRequest request);

}  // namespace hermod::query
