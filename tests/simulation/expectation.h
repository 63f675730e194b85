#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "simulation/model.h"

namespace hermod::simulation {

/// The states that a database may be in. There are several only after a failure.
class Expectation {
 public:
  using Effect = std::function<void(Model&)>;

  void succeeded(const Effect& effect);
  /// A statement that failed may have taken effect, wholly.
  void failed(const Effect& effect);
  void wrote(const Batch& batch);
  /// A write that failed is not seen. It may come back at a restart, until another is logged.
  void failed_to_write(const Batch& batch) { unsettled_writes_.push_back(batch); }

  /// The present, as a place in the history of states.
  std::size_t mark();
  /// The storage holds the table as it was at the mark, or later.
  void offloaded(const std::string& table, std::size_t mark) { published_since_[table] = mark; }

  std::size_t possibilities() const { return models_.size(); }

  // These throw std::logic_error, with the differences, unless some possible state has the facts.
  void check_running(const Facts& facts) const;
  /// What a restart shows is certain from then on.
  void check_restarted(const Facts& facts);
  /// Each table must be wholly in a state that it has had since it was last known to be offloaded.
  void check_adopted(const Facts& facts);

 private:
  void remember();

  std::vector<Model> models_{1};
  std::vector<Batch> unsettled_writes_;
  /// Every possible state since the first mark. Before it, no table was.
  std::vector<Model> history_;
  std::map<std::string, std::size_t> published_since_;
};

}  // namespace hermod::simulation
