#include "cluster/peers/peer_client.h"

#include <absl/cleanup/cleanup.h>
#include <curl/curl.h>

#include "base/error.h"

namespace hermod::cluster {
namespace {

constexpr long kConnectTimeoutMs = 2000;
constexpr int kCheckEveryMs = 20;
/// Each holds a thread of the node at its other end.
constexpr std::size_t kMaxIdleConnections = 16;
/// A node that is cut off in the middle of a call is noticed after some of these.
constexpr long kProbeSeconds = 2;

std::size_t append_to_string(char* bytes, std::size_t size, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, size * count);
  return size * count;
}

}  // namespace

/// Driven through libcurl's multi interface, which alone lets a wait be broken off at once.
class PeerClient::Connection {
 public:
  explicit Connection(const std::string& ca_file) {
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_, CURLOPT_PROXY, "");
    curl_easy_setopt(easy_, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy_, CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeoutMs);
    curl_easy_setopt(easy_, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy_, CURLOPT_TCP_KEEPIDLE, kProbeSeconds);
    curl_easy_setopt(easy_, CURLOPT_TCP_KEEPINTVL, kProbeSeconds);
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, append_to_string);
    if (!ca_file.empty()) {
      curl_easy_setopt(easy_, CURLOPT_CAINFO, ca_file.c_str());
    }
    curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, kMaxNodes);
  }
  Connection(const Connection&) = delete;

  ~Connection() {
    curl_easy_cleanup(easy_);
    curl_multi_cleanup(multi_);
  }

  Reply post(const std::string& url, const std::string& secret, std::string_view body,
             const table::CheckRunning& check) {
    curl_slist* headers = curl_slist_append(nullptr, ("Authorization: Bearer " + secret).c_str());
    headers = curl_slist_append(headers, "Content-Type: application/x-protobuf");
    headers = curl_slist_append(headers, "Expect:");
    Reply reply;
    curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, body.data());
    curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, &reply.body);

    curl_multi_add_handle(multi_, easy_);
    const absl::Cleanup end = [&] {
      curl_multi_remove_handle(multi_, easy_);
      curl_slist_free_all(headers);
    };
    if (const CURLcode result = transfer(check); result != CURLE_OK) {
      fail(ErrorCode::kNotReady, "{}", curl_easy_strerror(result));
    }
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &reply.status);
    return reply;
  }

 private:
  static constexpr long kMaxNodes = 64;

  CURLcode transfer(const table::CheckRunning& check) {
    int running = 0;
    while (curl_multi_perform(multi_, &running) == CURLM_OK && running > 0) {
      check();
      curl_multi_poll(multi_, nullptr, 0, kCheckEveryMs, nullptr);
    }
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_, &queued);
    return done != nullptr ? done->data.result : CURLE_FAILED_INIT;
  }

  CURLM* const multi_ = curl_multi_init();
  CURL* const easy_ = curl_easy_init();
};

PeerClient::PeerClient(std::string ca_file) : ca_file_(std::move(ca_file)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

PeerClient::~PeerClient() = default;

PeerClient::Reply PeerClient::post(const std::string& url, const std::string& secret,
                                   std::string_view body, const table::CheckRunning& check) {
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection == nullptr) {
    connection = std::make_unique<Connection>(ca_file_);
  }
  Reply reply = connection->post(url, secret, body, check);
  if (const std::lock_guard lock(mutex_); idle_.size() < kMaxIdleConnections) {
    idle_.push_back(std::move(connection));
  }
  return reply;
}

}  // namespace hermod::cluster
