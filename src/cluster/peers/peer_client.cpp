#include "cluster/peers/peer_client.h"

#include <absl/cleanup/cleanup.h>
#include <curl/curl.h>

#include "base/error.h"
#include "metrics/metrics.h"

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
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, &received_);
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

  long post(const std::string& url, std::string_view method, const std::string& secret,
            std::string_view body, const BodySink& take, const table::CheckRunning& check) {
    curl_slist* headers = curl_slist_append(nullptr, ("Authorization: Bearer " + secret).c_str());
    headers = curl_slist_append(headers, "Content-Type: application/x-protobuf");
    headers = curl_slist_append(headers, "Expect:");
    curl_easy_setopt(easy_, CURLOPT_URL, fmt::format("{}/v1/cluster/{}", url, method).c_str());
    curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, body.data());
    curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));

    curl_multi_add_handle(multi_, easy_);
    const absl::Cleanup end = [&] {
      count_traffic(method);
      curl_multi_remove_handle(multi_, easy_);
      curl_slist_free_all(headers);
    };
    if (const CURLcode result = transfer(take, check); result != CURLE_OK) {
      fail(ErrorCode::kNotReady, "{}", curl_easy_strerror(result));
    }
    return info<long>(CURLINFO_RESPONSE_CODE);
  }

 private:
  static constexpr long kMaxNodes = 64;

  template <typename T>
  T info(CURLINFO what) const {
    T value = 0;
    curl_easy_getinfo(easy_, what, &value);
    return value;
  }

  void count_traffic(std::string_view method) const {
    // The request's size includes as much of its body as was sent along with the headers.
    const auto body = info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T);
    const auto start = info<long>(CURLINFO_REQUEST_SIZE);
    metrics::count_peer_traffic(
        method, start > body ? start : start + body,
        info<long>(CURLINFO_HEADER_SIZE) + info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T));
  }

  CURLcode transfer(const BodySink& take, const table::CheckRunning& check) {
    for (int running = 0; curl_multi_perform(multi_, &running) == CURLM_OK;) {
      // Not from libcurl's callback, which nothing may be thrown through.
      if (const std::string bytes = std::exchange(received_, {});
          info<long>(CURLINFO_RESPONSE_CODE) == 200) {
        take(bytes);
      }
      if (running == 0) {
        break;
      }
      check();
      curl_multi_poll(multi_, nullptr, 0, kCheckEveryMs, nullptr);
    }
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_, &queued);
    return done != nullptr ? done->data.result : CURLE_FAILED_INIT;
  }

  CURLM* const multi_ = curl_multi_init();
  CURL* const easy_ = curl_easy_init();
  std::string received_;
};

PeerClient::PeerClient(std::string ca_file) : ca_file_(std::move(ca_file)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

PeerClient::~PeerClient() = default;

long PeerClient::post(const std::string& url, std::string_view method, const std::string& secret,
                      std::string_view body, const BodySink& take,
                      const table::CheckRunning& check) {
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection == nullptr) {
    connection = std::make_unique<Connection>(ca_file_);
  }
  const long status = connection->post(url, method, secret, body, take, check);
  if (const std::lock_guard lock(mutex_); idle_.size() < kMaxIdleConnections) {
    idle_.push_back(std::move(connection));
  }
  return status;
}

}  // namespace hermod::cluster
