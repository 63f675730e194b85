#include "query/scan/scan_operator.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "query/scan/scan_reader.h"
#include "query/scan/scan_request.h"

namespace hermod::query {
namespace {

/// So few matches in a block are not worth a batch of their own: they are set aside, and fetched
/// together with those of other blocks.
constexpr std::uint32_t kFewRows = 32;
constexpr std::size_t kRowsFetchedTogether = 256;

/// Turns a scan's matches into batches. One worker's come in the order in which it meets them.
class RowStream {
 public:
  RowStream(TableScan& scan, std::optional<std::uint64_t> row_limit, const Sink& sink)
      : scan_(scan), row_limit_(row_limit), sink_(sink), lanes_(scan.context().workers().count()) {}

  void run() {
    // Under a limit, no worker may take rows of a tier while a better one still has some.
    for (SegmentIndex next = 0; next < scan_.segment_count() && wants_more();) {
      std::vector<SegmentIndex> layer = {next++};
      while (next < scan_.segment_count() &&
             (!row_limit_ || scan_.tier(next) == scan_.tier(layer[0]))) {
        layer.push_back(next++);
      }
      run(layer);
    }
  }

 private:
  struct Lane {
    SegmentIndex segment = 0;
    std::vector<RowRef> set_aside;
  };

  void run(std::span<const SegmentIndex> segments) {
    scan_.for_each_morsel(segments,
                          [&](std::size_t worker, ScanReader& reader, const Morsel& morsel) {
                            leave_segments_before(lanes_[worker], morsel.segment);
                            for (const index::BlockNumber block : morsel.blocks) {
                              if (!wants_more()) {
                                break;
                              }
                              take_block(worker, reader, block);
                            }
                            return wants_more() ? Flow::kMore : Flow::kEnough;
                          });
    for (std::size_t worker = 0; worker < lanes_.size(); ++worker) {
      push_set_aside(worker);
    }
  }

  bool wants_more() const { return !sink_has_enough_ && !(row_limit_ && claimed_ >= *row_limit_); }

  /// Keeps a long stream's memory to the dictionaries of the segments being read.
  void leave_segments_before(Lane& lane, SegmentIndex segment) {
    if (lane.segment != segment) {
      scan_.release_dictionaries(std::exchange(lane.segment, segment));
    }
  }

  /// How many of so many matches are within the limit.
  std::uint32_t claim(std::uint32_t matches) {
    if (!row_limit_) {
      return matches;
    }
    const std::uint64_t before = std::min(claimed_.fetch_add(matches), *row_limit_);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(matches, *row_limit_ - before));
  }

  void take_block(std::size_t worker, ScanReader& reader, index::BlockNumber block) {
    const index::Selection& rows = reader.select(block);
    const std::uint32_t count = claim(rows.size());
    if (count == rows.size() && count > 0 && (count > kFewRows || scan_.context().is_plain())) {
      push_set_aside(worker);
      push(worker, reader.read_all(block, rows));
      return;
    }
    std::vector<RowRef>& set_aside = lanes_[worker].set_aside;
    for (std::uint32_t position = 0; position < count; ++position) {
      set_aside.push_back({reader.segment(), block * index::kBlockRows + rows[position]});
    }
    if (set_aside.size() >= kRowsFetchedTogether) {
      push_set_aside(worker);
    }
  }

  void push_set_aside(std::size_t worker) {
    std::vector<RowRef>& rows = lanes_[worker].set_aside;
    if (!rows.empty() && !sink_has_enough_) {
      push(worker, scan_.fetch(rows));
    }
    rows.clear();
  }

  void push(std::size_t worker, Batch batch) {
    if (sink_(worker, std::move(batch)) == Flow::kEnough) {
      sink_has_enough_ = true;
    }
  }

  TableScan& scan_;
  const std::optional<std::uint64_t> row_limit_;
  const Sink& sink_;
  /// By worker.
  std::vector<Lane> lanes_;
  std::atomic<std::uint64_t> claimed_ = 0;
  std::atomic<bool> sink_has_enough_ = false;
};

}  // namespace

ScanOperator::ScanOperator(ScanRequest request)
    : Operator(request.output_types()),
      request_(std::make_unique<ScanRequest>(std::move(request))) {}

ScanOperator::~ScanOperator() = default;

TableScan& ScanOperator::open(QueryContext& context) {
  if (scan_ == nullptr) {
    scan_ = std::make_unique<TableScan>(*request_, context);
  }
  return *scan_;
}

void ScanOperator::produce(QueryContext& context, const Sink& sink) {
  RowStream(open(context), request_->row_limit, sink).run();
}

std::string ScanOperator::describe() const {
  const table::Snapshot& snapshot = *request_->snapshot;
  std::vector<std::string> names;
  for (std::size_t column = 0; column < request_->output_count; ++column) {
    names.push_back(snapshot.schema().column(request_->columns[column]).name);
  }
  std::string line =
      fmt::format("scan: {} ({})", snapshot.definition->name, fmt::join(names, ", "));
  const char* separator = " where ";
  for (const ExpressionPtr& condition : request_->conditions) {
    line += std::exchange(separator, " AND ") + to_string(*condition);
  }
  if (request_->row_limit) {
    line += fmt::format(", stop after {} rows", *request_->row_limit);
  }
  if (scan_ != nullptr) {
    line += fmt::format(", {} of {} segments", scan_->segment_count(), snapshot.segments.size());
  }
  return line;
}

void report_scans(Operator& root) {
  if (const ScanOperator* scan = root.as_scan(); scan != nullptr && scan->scan_ != nullptr) {
    scan->scan_->report_stats();
  }
  for (const OperatorPtr& input : root.inputs()) {
    report_scans(*input);
  }
}

}  // namespace hermod::query
