#pragma once

#include <string_view>
#include <thread>

#include "app/serve/node.h"
#include "ingest/embedded_kafka.h"

namespace hermod::app {

/// While it lives, a made-up shop's logs flow through a Kafka broker in this process, by an
/// ordinary source, into the table `demo_logs`.
class Demo {
 public:
  explicit Demo(Node& node);
  ~Demo();

 private:
  void produce(const std::stop_token& stop) const;

  Node& node_;
  ingest::EmbeddedBroker broker_;
  std::jthread producer_;
};

/// Commands to paste.
void print_demo_guide(std::string_view url);

}  // namespace hermod::app
