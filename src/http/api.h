#pragma once

#include <atomic>
#include <utility>

#include "http/backend.h"
#include "http/request.h"
#include "http/response.h"
#include "http/site_guard.h"

namespace hermod::http {

/// Every route, and who may use it. It answers from the moment the process listens: with 503, but
/// for the health checks and metrics, until it is opened. Any thread may call.
class Api {
 public:
  explicit Api(SiteGuard guard) : guard_(std::move(guard)) {}

  /// The backend must outlive every request.
  void open(Backend& backend) { backend_ = &backend; }

  void handle(Request& request, Response& response) const;

 private:
  SiteGuard guard_;
  std::atomic<Backend*> backend_ = nullptr;
};

}  // namespace hermod::http
