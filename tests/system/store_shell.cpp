// Calls the object store whose URL it is given, for the tests of test_s3.py and test_hdfs.py. Each
// line of input is a command, and each reply is "ok" or the kind of error, a length, a line end,
// and so many bytes.
//
//   upload KEY FILE | create KEY TEXT | get KEY | read KEY OFFSET LENGTH | list FOLDER | remove KEY

#include <fmt/format.h>

#include <iostream>
#include <map>
#include <sstream>

#include "storage/file_system.h"
#include "storage/remote/open_store.h"

namespace hermod::storage {
namespace {

class Shell {
 public:
  explicit Shell(const std::string& url)
      : store_(open_store(
            url, process_variable,
            {.stall_timeout = std::chrono::seconds(std::stoi(process_variable("STALL_SECONDS"))),
             .first_pause = std::chrono::milliseconds(1)})) {}

  std::string run(const std::string& line) {
    std::istringstream words(line);
    std::string command;
    std::string key;
    std::string argument;
    words >> command >> key >> argument;
    if (command == "upload") {
      store_->upload(key, *local_file_system().open(argument));
    } else if (command == "create") {
      return store_->create(key, argument) ? "created" : "taken";
    } else if (command == "get") {
      return store_->get(key).value_or("(missing)");
    } else if (command == "read") {
      std::size_t length = 0;
      words >> length;
      return read(key, std::stoull(argument), length);
    } else if (command == "list") {
      return fmt::format("{}", fmt::join(store_->list(key), " "));
    } else {
      HERMOD_CHECK(command == "remove");
      store_->remove(key);
    }
    return "";
  }

 private:
  std::string read(const std::string& key, std::uint64_t offset, std::size_t length) {
    std::shared_ptr<const ReadableFile>& file = open_[key];
    if (file == nullptr) {
      file = store_->open(key, UINT32_MAX);
    }
    std::string bytes(length, '\0');
    file->read(offset, bytes);
    return bytes;
  }

  const std::unique_ptr<ObjectStore> store_;
  std::map<std::string, std::shared_ptr<const ReadableFile>> open_;
};

void reply(std::string_view kind, std::string_view bytes) {
  std::cout << kind << ' ' << bytes.size() << '\n' << bytes << std::flush;
}

}  // namespace
}  // namespace hermod::storage

int main(int /*count*/, char** arguments) {
  using namespace hermod::storage;
  Shell shell(arguments[1]);
  for (std::string line; std::getline(std::cin, line);) {
    try {
      reply("ok", shell.run(line));
    } catch (const StorageError& error) {
      reply(error.cause() == StorageError::Cause::kRefused ? "refused" : "unreachable",
            error.what());
    } catch (const hermod::Error& error) {
      reply(name_of(error.code()), error.what());
    }
  }
}
