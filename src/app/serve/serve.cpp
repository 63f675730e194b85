#include "app/serve/serve.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <optional>

#include "app/allocator.h"
#include "app/serve/demo.h"
#include "app/serve/machine.h"
#include "app/serve/node.h"
#include "app/serve/temporary_directory.h"
#include "app/wording.h"
#include "base/byte_size.h"
#include "base/log.h"
#include "http/api.h"
#include "http/server.h"

namespace hermod::app {
namespace {

/// For requests in progress at a stop. It leaves most of a supervisor's usual 30 s for the flush.
constexpr std::chrono::seconds kDrainTime{5};

/// Holds back the signals that stop the server, in this thread and all that it starts.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// After it, another Ctrl-C ends the process at once, which loses nothing.
  void wait() {
    int received = 0;
    sigwait(&signals_, &received);
    sigdelset(&signals_, SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }

 private:
  sigset_t signals_{};
};

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

http::Gate gate_for(const Config& config) {
  std::vector<std::string> names = config.allowed_hosts;
  names.push_back(config.listen.host);
  names.push_back(host_name());
  return {config.tokens, std::move(names)};
}

http::ServerSettings server_settings_for(const Config& config) {
  http::ServerSettings settings = {.max_connections = config.max_connections,
                                   .connection = {.while_idle = release_thread_cache}};
  if (!config.tls_certificate.empty()) {
    settings.tls = http::TlsContext::of_server(config.tls_certificate, config.tls_key);
  }
  return settings;
}

/// Listens first and recovers second, so that probes can tell starting from dead.
class Service {
 public:
  explicit Service(const Config& config)
      : config_(config),
        api_(gate_for(config)),
        server_(
            config.listen,
            [this](http::Request& request, http::Response& response) {
              api_.handle(request, response);
            },
            server_settings_for(config)),
        sampler_([this](metrics::Levels& levels) {
          levels.add_connections(server_.connection_count());
        }) {}

  std::string url() const { return url_of(server_.address()); }

  Node& recover() {
    const http::Clock::time_point started = http::Clock::now();
    node_.emplace(with_own_address(config_));
    const std::chrono::duration<double> elapsed = http::Clock::now() - started;
    log::info("opened {} in {}, with {} of memory and {}", *config_.data,
              describe_seconds(elapsed.count()), format_byte_size(*config_.memory_bytes),
              count_of(*config_.threads, "thread"));
    return *node_;
  }

  void open() {
    api_.open(node_->backend());
    log::info("ready at {}", url());
  }

  void close() {
    node_->hand_over();
    node_->backend().is_stopping = true;
    server_.stop(kDrainTime);
    node_->close();
  }

 private:
  std::string url_of(const http::Address& address) const {
    return fmt::format("{}://{}", config_.tls_certificate.empty() ? "http" : "https",
                       address.to_string());
  }

  /// What other nodes are to know this one by, where the settings do not say.
  Config with_own_address(Config config) const {
    http::Address address = server_.address();
    if (address.host == "0.0.0.0" || address.host == "::") {
      address.host = host_name();
    }
    cluster::Settings& cluster = config.cluster;
    cluster.url = cluster.url.empty() ? url_of(address) : cluster.url;
    cluster.node = cluster.node.empty() ? host_name() : cluster.node;
    return config;
  }

  const Config& config_;
  // The server comes after the node, so that no request outlives that.
  std::optional<Node> node_;
  http::Api api_;
  http::Server server_;
  metrics::Sampler sampler_;
};

}  // namespace

int serve(Config config) {
  StopSignals stop_signals;
  // A closed log or a limit on file sizes is then an error from write(), not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  raise_open_file_limit();
  log::set_format(config.log_format);

  std::optional<TemporaryDirectory> temporary;
  if (!config.data) {
    config.data = config.demo ? temporary.emplace().path() : std::string(kDefaultDataDirectory);
  }
  const Machine machine = Machine::measure();
  config.memory_bytes = config.memory_bytes.value_or(machine.memory_bytes / 2);
  config.threads = config.threads.value_or(machine.cores);
  fit_allocator_to(*config.memory_bytes);

  Service service(config);
  Node& node = service.recover();
  std::optional<Demo> demo;
  if (config.demo) {
    demo.emplace(node);
  }
  service.open();
  if (demo) {
    print_demo_guide(service.url());
  }

  stop_signals.wait();
  log::info("stopping");
  demo.reset();
  service.close();
  log::info("stopped, with everything flushed");
  return 0;
}

}  // namespace hermod::app
