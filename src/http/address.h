#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hermod::http {

struct Address {
  /// A name or a number. An IPv6 number has no brackets.
  std::string host;
  std::uint16_t port = 0;

  /// From "host:port" or "[::1]:port". Throws if it is neither.
  static Address parse(std::string_view text);
  std::string to_string() const;
};

/// The host of "host", "host:port" or "[::1]:port".
std::string_view host_of(std::string_view authority);

/// Whether `host` can only mean this machine. No name is looked up.
bool is_loopback(std::string_view host);

/// Whether `host` is an IPv4 or IPv6 number, and so owes nothing to DNS.
bool is_ip_number(std::string_view host);

}  // namespace hermod::http
