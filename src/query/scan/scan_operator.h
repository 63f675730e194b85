#pragma once

#include <memory>
#include <string>

#include "query/operator/operator.h"
#include "query/scan/table_scan.h"

namespace hermod::query {

/// The rows of one table that pass a filter. The output columns are columns of the table as they
/// are: only those that the operators above ask for, and none that only the filter needs.
///
/// A parent either calls run(), which pushes a batch for each block with a match, or drives the
/// TableScan from open() itself. Under plan=plain it must call run().
class ScanOperator final : public Operator {
 public:
  explicit ScanOperator(ScanRequest request);
  ~ScanOperator() override;

  const ScanRequest& request() const { return *request_; }

  /// Made by the first call, and kept as long as this operator.
  TableScan& open(QueryContext& context);

  std::string describe() const override;
  ScanOperator* as_scan() override { return this; }

 private:
  friend void report_scans(Operator& root);

  void produce(QueryContext& context, const Sink& sink) override;

  std::unique_ptr<const ScanRequest> request_;
  std::unique_ptr<TableScan> scan_;
};

/// TableScan::report_stats() for every scan of a plan that has run.
void report_scans(Operator& root);

}  // namespace hermod::query
