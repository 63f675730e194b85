#include "programs/server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "programs/measure.h"

namespace hermod::bench {
namespace {

pid_t spawn_quietly(std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), words[0]);
  }
  return process;
}

bool is_ready(const http::Endpoint& endpoint) {
  try {
    return http::Client(endpoint).send({.method = "GET", .target = "/readyz"}).status == 200;
  } catch (const http::ConnectionLost&) {
    return false;
  }
}

}  // namespace

Folder::Folder() {
  const char* home = std::getenv("HOME");
  const auto cache = std::filesystem::path(home == nullptr ? "." : home) / ".cache" / "hermod";
  std::filesystem::create_directories(cache);
  path_ = cache / "bench-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Server::start() {
  address_ = http::Listener({"127.0.0.1", 0}).address();
  std::vector<std::string> command = {HERMOD_PROGRAM, "serve",       "--data",
                                      data_.path(),   "--listen",    address_.to_string(),
                                      "--memory",     limits_.memory};
  if (limits_.descriptors) {
    command.insert(command.begin(), {"prlimit", fmt::format("--nofile={}", *limits_.descriptors)});
  }
  process_ = spawn_quietly(command);
  for (const Stopwatch watch; !is_ready(endpoint());) {
    if (watch.seconds() > 60) {
      kill();
      throw std::runtime_error("the server was not ready within a minute");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void Server::kill() {
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), nullptr, 0);
  }
}

void Server::stop() {
  ::kill(process_, SIGTERM);
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  expect_equal("the server's exit status", status, 0);
}

void Server::evict_files() const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_.path())) {
    const int file = ::open(entry.path().c_str(), O_RDONLY);
    ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    ::close(file);
  }
}

double Server::metric(std::string_view series) const {
  http::Client client(endpoint());
  client.send({.method = "GET", .target = "/metrics"});
  const std::string all = client.read_whole_body();
  const std::size_t line = all.find(fmt::format("\n{} ", series));
  if (line == std::string::npos) {
    throw std::runtime_error(fmt::format("there is no series {}", series));
  }
  return std::stod(all.substr(line + series.size() + 2));
}

double Server::megabytes(std::string_view field) const {
  std::ifstream status(fmt::format("/proc/{}/status", process_));
  std::string word;
  while (status >> word && word != field) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

std::string Connection::post(std::string target, std::string_view body) {
  const http::ClientRequest request{.target = std::move(target), .body = body};
  while (true) {
    const int status = client_.send(request).status;
    std::string reply = client_.read_whole_body();
    if (status == 200) {
      return reply;
    }
    if (status != 429) {
      throw std::runtime_error(fmt::format("HTTP {}: {}", status, reply));
    }
  }
}

std::string Connection::sql(std::string_view statement) {
  const std::string reply = post("/v1/sql?format=csv&timeout=10m", statement);
  return reply.substr(reply.find('\n') + 1);
}

void Connection::write(std::string_view table, std::string_view json_lines) {
  post(fmt::format("/v1/tables/{}/rows", table), json_lines);
}

}  // namespace hermod::bench
