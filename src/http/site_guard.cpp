#include "http/site_guard.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"
#include "http/address.h"

namespace hermod::http {
namespace {

bool is_from_another_site(const Head& request) {
  // Browsers send this to localhost and over TLS, and no proxy rewrites it as it may the Host.
  if (const auto site = request.header("sec-fetch-site");
      site && *site != "none" /* typed by the user */) {
    return *site != "same-origin";
  }
  const std::optional<std::string_view> origin = request.header("origin");
  if (!origin) {
    return false;
  }
  const std::string_view host = request.header("host").value_or("");
  return *origin != fmt::format("http://{}", host) && *origin != fmt::format("https://{}", host);
}

}  // namespace

SiteGuard::SiteGuard(std::vector<std::string> allowed_hosts)
    : allowed_hosts_(std::move(allowed_hosts)) {
  allowed_hosts_.emplace_back("localhost");
}

bool SiteGuard::allows_host(const std::string& host) const {
  return is_ip_number(host) ||
         std::any_of(allowed_hosts_.begin(), allowed_hosts_.end(), [&](const std::string& allowed) {
           return allowed == "*" || absl::EqualsIgnoreCase(allowed, host);
         });
}

void SiteGuard::check(const Head& request) const {
  if (is_from_another_site(request)) {
    fail(ErrorCode::kForbidden, "requests from the pages of other sites are refused");
  }
  const std::string host(host_of(request.header("host").value_or("localhost")));
  if (!allows_host(host)) {
    fail(ErrorCode::kForbidden,
         "this server does not answer to the name {}; use its address, or give the name to "
         "hermod serve --allow-host",
         quoted_excerpt(host));
  }
}

}  // namespace hermod::http
