#include "http/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <strings.h>

#include <charconv>

#include "base/error.h"

namespace hermod::http {

std::string_view host_of(std::string_view authority) {
  if (authority.starts_with('[')) {
    return authority.substr(1, authority.find(']') - 1);
  }
  return authority.substr(0, authority.find(':'));
}

Address Address::parse(std::string_view text) {
  Address address{.host = std::string(host_of(text))};
  const std::string_view port = text.substr(text.rfind(':') + 1);
  std::from_chars(port.data(), port.data() + port.size(), address.port);
  if (address.host.empty() || address.to_string() != text) {
    fail(ErrorCode::kBadRequest, "\"{}\" is not an address; write HOST:PORT, as in 127.0.0.1:7440",
         text);
  }
  return address;
}

std::string Address::to_string() const {
  if (host.find(':') != std::string::npos) {
    return fmt::format("[{}]:{}", host, port);
  }
  return fmt::format("{}:{}", host, port);
}

bool is_loopback(std::string_view host) {
  const std::string name(host);
  if (in_addr v4{}; inet_pton(AF_INET, name.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (in6_addr v6{}; inet_pton(AF_INET6, name.c_str(), &v6) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&v6);
  }
  return strcasecmp(name.c_str(), "localhost") == 0;
}

bool is_ip_number(std::string_view host) {
  const std::string name(host);
  in6_addr number{};
  return inet_pton(AF_INET, name.c_str(), &number) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &number) == 1;
}

}  // namespace hermod::http
