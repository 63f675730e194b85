#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/vector.h"
#include "query/context.h"

namespace hermod::query {

class Operator;
class ScanOperator;
using OperatorPtr = std::unique_ptr<Operator>;

/// kEnough asks the producer to stop soon. Batches already under way may still arrive.
enum class Flow { kMore, kEnough };

/// Takes an operator's rows. Several threads may call at once, each with its own `worker`, which
/// is below context.workers().count(). A batch is never empty, usually has about a thousand rows,
/// may hold labelled vectors, and may be kept.
using Sink = std::function<Flow(std::size_t worker, Batch batch)>;

/// One step of a physical plan. It runs its inputs and pushes its own rows into a sink.
class Operator {
 public:
  virtual ~Operator() = default;

  /// The types of the columns of every batch.
  const std::vector<Type>& types() const { return types_; }
  const std::vector<OperatorPtr>& inputs() const { return inputs_; }

  /// Returns when all rows have been pushed or the sink has had enough. Call it at most once.
  void run(QueryContext& context, const Sink& sink);

  /// Whether the order of the rows means something. If so they come from one thread at a time,
  /// in order, as worker 0.
  virtual bool is_ordered() const { return false; }

  /// One line for EXPLAIN, such as "order: top-n by ts DESC, limit 20". EXPLAIN ANALYZE asks
  /// after run(), so the line can tell what was decided on the way.
  virtual std::string describe() const = 0;

  /// Not null if this is a scan, which its parent may then drive itself instead of calling run().
  virtual ScanOperator* as_scan() { return nullptr; }

  /// What run() measured, inputs and sink included.
  struct Profile {
    bool has_run = false;
    std::uint64_t rows = 0;
    std::chrono::nanoseconds elapsed{};
  };
  const Profile& profile() const { return profile_; }

 protected:
  explicit Operator(std::vector<Type> types) : types_(std::move(types)) {}

  /// Takes ownership, and lists the input under this operator in EXPLAIN.
  Operator& add_input(OperatorPtr input) { return *inputs_.emplace_back(std::move(input)); }
  Operator& input(std::size_t index = 0) const { return *inputs_[index]; }

 private:
  /// The work of run(). Empty batches may be pushed; they are dropped.
  virtual void produce(QueryContext& context, const Sink& sink) = 0;

  std::vector<Type> types_;
  std::vector<OperatorPtr> inputs_;
  Profile profile_;
};

}  // namespace hermod::query
