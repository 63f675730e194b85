// A Kafka broker for the system tests, which outlives the servers that they kill. It prints its
// address, then obeys one command a line from standard input and answers each with "ok":
//
//   topic NAME PARTITIONS
//   send TOPIC COUNT        followed by so many lines, a message each
//   go_away
//   come_back

#include <iostream>
#include <limits>
#include <map>
#include <string>

#include "ingest/embedded_kafka.h"

namespace {

using hermod::ingest::EmbeddedBroker;
using hermod::ingest::Producer;

void send_lines(Producer& producer, int count) {
  std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  for (std::string message; count > 0 && std::getline(std::cin, message); --count) {
    producer.send({.value = message});
  }
  producer.flush();
}

}  // namespace

int main() {
  EmbeddedBroker broker;
  std::map<std::string, Producer> producers;
  std::cout << broker.address() << '\n' << std::flush;
  std::string topic;
  int count = 0;
  for (std::string command; std::cin >> command; std::cout << "ok\n" << std::flush) {
    if (command == "topic" && std::cin >> topic >> count) {
      broker.create_topic(topic, count);
    } else if (command == "send" && std::cin >> topic >> count) {
      send_lines(producers.try_emplace(topic, broker.address(), topic).first->second, count);
    } else if (command == "go_away") {
      broker.go_away();
    } else if (command == "come_back") {
      broker.come_back();
    } else {
      return 1;
    }
  }
}
