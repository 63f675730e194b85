#include "base/error.h"

#include <cstdio>
#include <cstdlib>

namespace hermod {
namespace {

struct CodeTraits {
  std::string_view name;
  int http_status;
};

CodeTraits traits_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::kBadRequest:
      return {"bad_request", 400};
    case ErrorCode::kSyntax:
      return {"syntax_error", 400};
    case ErrorCode::kUnknownColumn:
      return {"unknown_column", 400};
    case ErrorCode::kUnknownFunction:
      return {"unknown_function", 400};
    case ErrorCode::kTypeMismatch:
      return {"type_mismatch", 400};
    case ErrorCode::kInvalidValue:
      return {"invalid_value", 400};
    case ErrorCode::kOverflow:
      return {"overflow", 400};
    case ErrorCode::kAlreadyExists:
      return {"already_exists", 400};
    case ErrorCode::kLimitExceeded:
      return {"limit_exceeded", 400};
    case ErrorCode::kUnauthenticated:
      return {"unauthenticated", 401};
    case ErrorCode::kForbidden:
      return {"forbidden", 403};
    case ErrorCode::kUnknownTable:
      return {"unknown_table", 404};
    case ErrorCode::kNotFound:
      return {"not_found", 404};
    case ErrorCode::kTimeout:
      return {"timeout", 408};
    case ErrorCode::kCancelled:
      return {"cancelled", 400};
    case ErrorCode::kTooLarge:
      return {"too_large", 413};
    case ErrorCode::kMemoryLimit:
      return {"memory_limit", 422};
    case ErrorCode::kOverloaded:
      return {"overloaded", 429};
    case ErrorCode::kDamagedData:
      return {"damaged_data", 500};
    case ErrorCode::kIo:
      return {"io_error", 500};
    case ErrorCode::kNotReady:
      return {"not_ready", 503};
    case ErrorCode::kUnavailable:
      return {"unavailable", 503};
    case ErrorCode::kDiskFull:
      return {"disk_full", 507};
  }
  std::abort();
}

}  // namespace

std::string_view name_of(ErrorCode code) {
  return traits_of(code).name;
}

int http_status_of(ErrorCode code) {
  return traits_of(code).http_status;
}

void detail::throw_error(ErrorCode code, std::optional<std::size_t> position,
                         fmt::string_view format, fmt::format_args arguments) {
  throw Error(code, fmt::vformat(format, arguments), position);
}

void detail::check_failed(const char* condition, const char* file, int line) {
  fmt::print(stderr, "hermod: internal error at {}:{}: {}\n", file, line, condition);
  std::abort();
}

}  // namespace hermod
