#pragma once

#include "http/backend.h"
#include "http/caller.h"
#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

/// An admitted request, and all that a route needs to answer it.
struct Exchange {
  Backend& backend;
  const Caller& caller;
  Request& request;
  Response& response;
};

}  // namespace hermod::http
