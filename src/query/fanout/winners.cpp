#include "query/fanout/winners.h"

#include <algorithm>
#include <map>
#include <utility>

#include "query/fanout/requests.h"
#include "sort/batches.h"

namespace hermod::query {
namespace {

/// The winners that one part has.
struct Share {
  const proto::TablePart* part = nullptr;
  std::vector<std::int64_t> references;
  /// Where each stands among all the winners.
  std::vector<std::uint32_t> ranks;
  std::vector<Batch> rows;
};

Batch in_order_of_rank(std::vector<Share> shares, std::size_t winners) {
  std::vector<sort::BatchSlice> slices;
  std::vector<std::uint32_t> places(winners);
  std::uint32_t place = 0;
  for (Share& share : shares) {
    std::size_t arrived = 0;
    for (Batch& rows : share.rows) {
      arrived += rows.row_count;
      slices.emplace_back(std::move(rows));
    }
    if (arrived != share.ranks.size()) {
      fail(ErrorCode::kDamagedData, "another node has sent other rows than it was asked for");
    }
    for (const std::uint32_t rank : share.ranks) {
      places[rank] = place++;
    }
  }
  return sort::concatenate(std::move(slices)).take(places);
}

class WinnersFetch final : public Operator {
 public:
  WinnersFetch(OperatorPtr references, SpreadPtr spread, ScanRequest scan,
               std::vector<OrderKey> keys)
      : Operator(scan.output_types()),
        spread_(std::move(spread)),
        scan_(std::move(scan)),
        keys_(std::move(keys)) {
    add_input(std::move(references));
  }

  bool is_ordered() const override { return true; }
  std::string describe() const override { return "fetch: the winners' values, from their nodes"; }

 private:
  void produce(QueryContext& context, const Sink& sink) override {
    input().run(context, [&](std::size_t /*worker*/, const Batch& references) {
      std::vector<Share> shares = shares_of(references);
      const std::size_t fan_in = spread_->network.fan_in();
      for (std::size_t first = 0; first < shares.size(); first += fan_in) {
        fetch(std::span(shares).subspan(first, std::min(fan_in, shares.size() - first)), context);
      }
      return sink(0, in_order_of_rank(std::move(shares), references.row_count));
    });
  }

  std::vector<Share> shares_of(const Batch& references) const {
    std::vector<Share> shares(spread_->parts.size());
    for (std::uint32_t rank = 0; rank < references.row_count; ++rank) {
      const auto part = static_cast<std::size_t>(references.columns.back().slot_at(rank));
      Share& share = shares.at(part);
      share.part = &spread_->parts[part];
      share.references.push_back(references.columns.front().slot_at(rank));
      share.ranks.push_back(rank);
    }
    std::erase_if(shares, [](const Share& share) { return share.part == nullptr; });
    return shares;
  }

  Fragment fragment_for(const Share& share) const {
    return {scan_, Fragment::Winners{keys_, share.references}};
  }

  void fetch(std::span<Share> shares, QueryContext& context) const {
    Share* own = nullptr;
    std::vector<Share*> asked;
    std::vector<proto::FragmentRequest> sent;
    for (Share& share : shares) {
      if (spread_->network.is_own(*share.part)) {
        own = &share;
      } else {
        asked.push_back(&share);
        sent.push_back(make_request(spread_->table, {share.part, 1}, fragment_for(share), context));
      }
    }
    Requests requests(spread_->network, std::move(sent), types(), context);
    if (own != nullptr) {
      plan_own_result(fragment_for(*own), own->part->number(), context)
          ->run(context, [own](std::size_t /*worker*/, Batch rows) {
            own->rows.push_back(std::move(rows));
            return Flow::kMore;
          });
    }
    while (std::optional<Requests::Arrival> arrival = requests.next()) {
      asked[arrival->request]->rows.push_back(std::move(arrival->rows));
    }
  }

  const SpreadPtr spread_;
  const ScanRequest scan_;
  const std::vector<OrderKey> keys_;
};

}  // namespace

OperatorPtr make_winners(OperatorPtr references, SpreadPtr spread, ScanRequest scan,
                         std::vector<OrderKey> keys) {
  return std::make_unique<WinnersFetch>(std::move(references), std::move(spread), std::move(scan),
                                        std::move(keys));
}

}  // namespace hermod::query
