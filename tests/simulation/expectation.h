#pragma once

#include <cstddef>
#include <functional>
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

  std::size_t possibilities() const { return models_.size(); }

  // These throw std::logic_error, with the differences, unless some possible state has the facts.
  void check_running(const Facts& facts) const;
  /// What a restart shows is certain from then on.
  void check_restarted(const Facts& facts);

 private:
  std::vector<Model> models_{1};
  std::vector<Batch> unsettled_writes_;
};

}  // namespace hermod::simulation
