#pragma once

#include <atomic>
#include <utility>

#include "http/backend.h"
#include "http/gate.h"
#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

/// Every route, and who may use it. It answers from the moment the process listens: with 503, but
/// for the health checks, the console and metrics, until it is opened. Any thread may call.
class Api {
 public:
  explicit Api(Gate gate) : gate_(std::move(gate)) {}

  /// The backend must outlive every request.
  void open(Backend& backend) { backend_ = &backend; }

  void handle(Request& request, Response& response) const;

 private:
  const Caller& admit(const Request& request, Response& response) const;

  Gate gate_;
  std::atomic<Backend*> backend_ = nullptr;
};

}  // namespace hermod::http
