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

http::SiteGuard guard_for(const Config& config) {
  std::vector<std::string> names = config.allowed_hosts;
  names.push_back(config.listen.host);
  if (std::array<char, HOST_NAME_MAX + 1> own{}; gethostname(own.data(), HOST_NAME_MAX) == 0) {
    names.emplace_back(own.data());
  }
  return http::SiteGuard(std::move(names));
}

/// Listens first and recovers second, so that probes can tell starting from dead.
class Service {
 public:
  explicit Service(const Config& config)
      : api_(guard_for(config)),
        server_(config.listen,
                [this](http::Request& request, http::Response& response) {
                  api_.handle(request, response);
                },
                {.connection = {.while_idle = release_thread_cache}}) {}

  std::string url() const { return "http://" + server_.address().to_string(); }

  Node& recover(const std::string& directory, const Config& config) {
    const http::Clock::time_point started = http::Clock::now();
    const Machine machine = Machine::measure();
    const std::size_t memory = config.memory_bytes.value_or(machine.memory_bytes / 2);
    const std::size_t threads = config.threads.value_or(machine.cores);
    node_.emplace(directory, memory, threads);
    const std::chrono::duration<double> elapsed = http::Clock::now() - started;
    log::info("opened {} in {}, with {} of memory and {}", directory,
              describe_seconds(elapsed.count()), format_byte_size(memory),
              count_of(threads, "thread"));
    return *node_;
  }

  void open() {
    api_.open(node_->backend());
    log::info("ready at {}", url());
  }

  void close() {
    server_.stop(kDrainTime);
    node_->close();
  }

 private:
  // The server comes last, so that no request outlives the node.
  std::optional<Node> node_;
  http::Api api_;
  http::Server server_;
};

}  // namespace

int serve(const Config& config) {
  StopSignals stop_signals;
  // A closed log or a limit on file sizes is then an error from write(), not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  raise_open_file_limit();

  std::optional<TemporaryDirectory> temporary;
  std::string directory = config.data.value_or(std::string(kDefaultDataDirectory));
  if (config.demo && !config.data) {
    directory = temporary.emplace().path();
  }

  Service service(config);
  Node& node = service.recover(directory, config);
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
