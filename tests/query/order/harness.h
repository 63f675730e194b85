#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "index/sample.h"
#include "query/order/order.h"
#include "table/snapshot.h"

namespace hermod::query {

/// What a run of the operator gave.
struct Ordered {
  Batch rows;
  /// The line of EXPLAIN ANALYZE.
  std::string description;
  std::uint64_t rows_scanned = 0;
  std::uint64_t segments_read = 0;

  bool used(OrderStrategy strategy) const;
};

struct OrderQuery {
  OrderRequest request;
  /// May be null.
  ExpressionPtr filter;
  QuerySettings settings;
};

/// Segments in memory, and a plain copy of their live rows to hold answers against.
class TestTable {
 public:
  TestTable(const std::vector<Type>& types, std::vector<SortColumn> order);

  /// Deletes every row whose place is a multiple of `deleted_stride`, if that is not 0.
  void add_segment(const Batch& rows, std::size_t deleted_stride = 0);
  ExpressionPtr column(std::size_t number) const;
  std::size_t live_rows() const { return live_.size(); }

  Ordered order_scan(const OrderQuery& query) const;
  /// Over an operator that is not a scan.
  Ordered order_values(const OrderQuery& query) const;
  /// By std::stable_sort.
  Batch expected(const OrderQuery& query) const;

 private:
  Batch matching_rows(const OrderQuery& query) const;
  Ordered run(OperatorPtr input, const OrderQuery& query) const;

  std::vector<Type> types_;
  index::test::Workshop workshop_;
  std::vector<table::SegmentEntry> segments_;
  index::test::Rows live_;
};

/// Says where two batches first differ in the order of the keys; empty if they do not.
std::string first_difference(const Batch& left, const Batch& right, sort::SortKeys keys);
/// The same for all columns.
std::string first_difference(const Batch& left, const Batch& right);

}  // namespace hermod::query
