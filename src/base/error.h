#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace hermod {

/// What went wrong, as far as a program can act on it. The names are part of the HTTP interface.
enum class ErrorCode {
  kBadRequest,
  kSyntax,
  kUnknownColumn,
  kUnknownFunction,
  kTypeMismatch,
  kInvalidValue,
  kOverflow,
  kAlreadyExists,
  kLimitExceeded,
  kUnauthenticated,
  kForbidden,
  kUnknownTable,
  kNotFound,
  kTimeout,
  kCancelled,
  kTooLarge,
  kMemoryLimit,
  kOverloaded,
  kDamagedData,
  kIo,
  kNotReady,
  kUnavailable,
  kDiskFull,
};

/// The stable spelling of a code, such as "unknown_column".
std::string_view name_of(ErrorCode code);
int http_status_of(ErrorCode code);
/// Whether it says that stored bytes are wrong or out of reach.
constexpr bool is_storage_failure(ErrorCode code) {
  return code == ErrorCode::kDamagedData || code == ErrorCode::kIo ||
         code == ErrorCode::kUnavailable;
}

/// Bad input, bad bytes or failed I/O. The message names the cause and, if there is one, the cure.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::optional<std::size_t> position = {})
      : std::runtime_error(message), code_(code), position_(position) {}

  ErrorCode code() const { return code_; }
  /// The byte offset, from 0, in the statement that is at fault.
  std::optional<std::size_t> position() const { return position_; }

 private:
  ErrorCode code_;
  std::optional<std::size_t> position_;
};

namespace detail {
[[noreturn]] void throw_error(ErrorCode code, std::optional<std::size_t> position,
                              fmt::string_view format, fmt::format_args arguments);
[[noreturn]] void check_failed(const char* condition, const char* file, int line);
}  // namespace detail

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<const Args&...> format,
                       const Args&... arguments) {
  detail::throw_error(code, std::nullopt, format, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void fail_at(std::size_t position, ErrorCode code,
                          fmt::format_string<const Args&...> format, const Args&... arguments) {
  detail::throw_error(code, position, format, fmt::make_format_args(arguments...));
}

}  // namespace hermod

/// Stops the process on a bug of ours, in every build. Never for input or stored bytes.
#define HERMOD_CHECK(condition)       \
  ((condition) ? static_cast<void>(0) \
               : ::hermod::detail::check_failed(#condition, __FILE__, __LINE__))
