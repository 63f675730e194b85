// A Kafka broker for the system tests, which outlives the servers that they kill. It prints its
// address, then obeys one command a line from standard input and answers each with "ok":
//
//   topic NAME PARTITIONS
//   send TOPIC COUNT        followed by so many lines, a message each
//   save TOPIC FILE         partition 0, as a line for each message: its key and value in hex
//   restore TOPIC FILE
//   go_away
//   come_back

#include <absl/strings/escaping.h>

#include <fstream>
#include <iostream>
#include <limits>
#include <map>
#include <string>

#include "ingest/embedded_kafka.h"
#include "ingest/kafka/consumer.h"

namespace {

using hermod::ingest::Consumer;
using hermod::ingest::EmbeddedBroker;
using hermod::ingest::KafkaEvent;
using hermod::ingest::Producer;

void send_lines(Producer& producer, int count) {
  std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  for (std::string message; count > 0 && std::getline(std::cin, message); --count) {
    producer.send({.value = message});
  }
  producer.flush();
}

std::string in_hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

void save(const EmbeddedBroker& broker, const std::string& topic, std::ofstream file) {
  const auto consumer =
      Consumer::create({.brokers = broker.address(), .topic = topic}, "saver", 1 << 20);
  consumer->assign({{0, Consumer::kEarliest}});
  for (KafkaEvent event; event.kind != KafkaEvent::Kind::kEnd;) {
    event = consumer->poll(std::chrono::seconds(1));
    if (event.kind == KafkaEvent::Kind::kMessage) {
      file << in_hex(event.message.key) << ' ' << in_hex(event.message.value.value_or("")) << '\n';
    }
  }
}

void restore(const EmbeddedBroker& broker, const std::string& topic, std::ifstream file) {
  Producer producer(broker.address(), topic);
  for (std::string key, value; file >> key >> value;) {
    producer.send({absl::HexStringToBytes(value), absl::HexStringToBytes(key), 0});
  }
  producer.flush();
}

}  // namespace

int main() {
  EmbeddedBroker broker;
  std::map<std::string, Producer> producers;
  std::cout << broker.address() << '\n' << std::flush;
  std::string topic;
  std::string path;
  int count = 0;
  for (std::string command; std::cin >> command; std::cout << "ok\n" << std::flush) {
    if (command == "topic" && std::cin >> topic >> count) {
      broker.create_topic(topic, count);
    } else if (command == "send" && std::cin >> topic >> count) {
      send_lines(producers.try_emplace(topic, broker.address(), topic).first->second, count);
    } else if (command == "save" && std::cin >> topic >> path) {
      save(broker, topic, std::ofstream(path));
    } else if (command == "restore" && std::cin >> topic >> path) {
      restore(broker, topic, std::ifstream(path));
    } else if (command == "go_away") {
      broker.go_away();
    } else if (command == "come_back") {
      broker.come_back();
    } else {
      return 1;
    }
  }
}
