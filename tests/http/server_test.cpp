#include "http/server.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <latch>
#include <optional>
#include <random>
#include <string>

#include "http/body.h"
#include "http/client.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::size_t kBodyLimit = 1 << 20;

class ServerTest : public testing::Test {
 protected:
  void start(const ServerSettings& settings = {}) {
    server_.emplace(
        Address{.host = "127.0.0.1"},
        [this](Request& request, Response& response) { handle(request, response); }, settings);
  }

  void handle(Request& request, Response& response) {
    if (request.path() == "/break") {
      response.start(kTextType);
      response.write("half");
      fail(ErrorCode::kTimeout, "out of time");
    }
    if (request.path() == "/slow") {
      slow_request_started_.count_down();
      slow_request_may_end_.wait();
    }
    const Body body = read_body(request, {kBodyLimit, "a body", "send less"}, budget_);
    response.send(200, kTextType, view_of(body.bytes));
  }

  Socket connect() { return Socket::connect(server_->address()); }
  Client client() { return Client({.address = server_->address()}); }

  /// What comes until it ends in `last`, or else until the server closes.
  static std::string receive(Socket& socket, std::string_view last = "\xff") {
    std::string text;
    std::array<char, 4096> piece{};
    while (!text.ends_with(last)) {
      const std::size_t count = socket.read(piece, Clock::now() + 30s).value();
      if (count == 0) {
        break;
      }
      text.append(piece.data(), count);
    }
    return text;
  }

  std::string exchange(std::string_view request) {
    Socket socket = connect();
    socket.write({request}, 30s);
    return receive(socket);
  }

  MemoryBudget budget_{4 * kBodyLimit};
  std::latch slow_request_started_{1};
  std::latch slow_request_may_end_{1};
  std::optional<Server> server_;
};

TEST_F(ServerTest, BodiesOfEverySizeComeBack) {
  start();
  Client echo = client();
  for (const std::size_t size : {0UL, 1UL, 8100UL, 8192UL, 70'000UL, kBodyLimit}) {
    std::string body(size, ' ');
    std::generate(body.begin(), body.end(), std::mt19937(size));
    EXPECT_EQ(echo.send({.target = "/", .body = body}).body_bytes, size);
    EXPECT_TRUE(echo.read_whole_body() == body) << size;
  }
  server_->stop(0s);
  EXPECT_EQ(budget_.used(), 0);
}

TEST_F(ServerTest, PipelinedAndChunkedRequestsAreReadHoweverTheyAreCut) {
  start();
  const std::string_view requests =
      "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\none"
      "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2;a=b\r\nwo\r\n0\r\n\r\n"
      "POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: 5\r\n\r\nthree";
  for (std::size_t cut = 0; cut < requests.size(); ++cut) {
    Socket socket = connect();
    socket.write({requests.substr(0, cut)}, 30s);
    std::this_thread::sleep_for(1ms);
    socket.write({requests.substr(cut)}, 30s);
    EXPECT_THAT(receive(socket), AllOf(HasSubstr("\r\n\r\noneHTTP"), HasSubstr("\r\n\r\ntwoHTTP"),
                                       EndsWith("\r\n\r\nthree")))
        << cut;
  }
}

TEST_F(ServerTest, ABodyIsAskedForOnlyOnceItIsAdmitted) {
  start();
  Socket socket = connect();
  socket.write({"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 90000\r\n\r\n"}, 30s);
  EXPECT_EQ(receive(socket, "\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  EXPECT_EQ(budget_.used(), 90'000);

  EXPECT_THAT(
      exchange("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9999999\r\n\r\n"),
      AllOf(StartsWith("HTTP/1.1 413"), HasSubstr("1 MiB"), HasSubstr("send less")));
}

TEST_F(ServerTest, AClientThatSendsBeforeItReadsStillSeesTheRefusal) {
  start();
  Client eager = client();
  EXPECT_EQ(eager.send({.target = "/", .body = std::string(20 * kBodyLimit, ' ')}).status, 413);
  EXPECT_EQ(eager.send({.target = "/", .body = "next"}).status, 200);
}

TEST_F(ServerTest, AFullBudgetMeansTryLaterButAdmitsShortBodies) {
  start();
  budget_.force_take(budget_.limit());
  Client writer = client();
  const Head reply = writer.send({.target = "/", .body = std::string(kBodyLimit, ' ')});
  EXPECT_EQ(reply.status, 429);
  EXPECT_EQ(reply.header("retry-after"), "1");
  EXPECT_EQ(writer.send({.target = "/", .body = "short"}).status, 200);
}

TEST_F(ServerTest, AnErrorInAStreamBreaksTheTransferAndSaysWhy) {
  start();
  EXPECT_THAT(exchange("GET /break HTTP/1.1\r\n\r\n"),
              AllOf(HasSubstr("out of time"), Not(EndsWith("\r\n0\r\n\r\n"))));
  EXPECT_THROW(exchange("GET /break HTTP/1.0\r\n\r\n"), ConnectionLost);

  Client reader = client();
  EXPECT_EQ(reader.send({.target = "/break"}).status, 200);
  EXPECT_THROW(reader.read_whole_body(), ConnectionLost);
}

TEST_F(ServerTest, WhatIsNotARequestIsRefused) {
  start();
  EXPECT_THAT(exchange("SELECT 1;\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(exchange("POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n"),
              StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(exchange("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\n"),
              StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(exchange("GET /" + std::string(4 * kMaxHeadBytes, 'a') + " HTTP/1.1\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(ServerTest, SlowClientsAreCutOff) {
  start({.connection = {.idle_timeout = 100ms, .head_timeout = 100ms, .stall_timeout = 100ms}});
  Socket silent = connect();
  Socket slow_head = connect();
  Socket slow_body = connect();
  slow_head.write({"GET / HT"}, 30s);
  slow_body.write({"POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\nab"}, 30s);
  EXPECT_EQ(receive(silent), "");
  EXPECT_THAT(receive(slow_head), StartsWith("HTTP/1.1 408"));
  EXPECT_THAT(receive(slow_body), StartsWith("HTTP/1.1 408"));
}

TEST_F(ServerTest, OneConnectionTooManyIsToldSo) {
  start({.max_connections = 2});
  Client first = client();
  Client second = client();
  EXPECT_EQ(first.send({.target = "/"}).status, 200);
  EXPECT_EQ(second.send({.target = "/"}).status, 200);
  EXPECT_EQ(client().send({.target = "/"}).status, 503);
  EXPECT_EQ(first.send({.target = "/"}).status, 200);
}

TEST_F(ServerTest, StoppingClosesIdleConnectionsAndFinishesRequests) {
  start();
  Socket idle = connect();
  idle.write({"POST / HTTP/1.1\r\nContent-Length: 4\r\n\r\nidle"}, 30s);
  receive(idle, "idle");
  Socket busy = connect();
  busy.write({"POST /slow HTTP/1.1\r\nContent-Length: 4\r\n\r\ndone"}, 30s);
  slow_request_started_.wait();

  const std::jthread stopper([this] { server_->stop(1h); });
  EXPECT_EQ(receive(idle), "");
  slow_request_may_end_.count_down();
  EXPECT_THAT(receive(busy), EndsWith("done"));
}

}  // namespace
}  // namespace hermod::http
