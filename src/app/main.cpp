#include <fmt/core.h>

#include <cstdio>
#include <exception>

#include "app/allocator.h"
#include "app/command_line.h"
#include "base/printable.h"

int main(int count, char** arguments) {
  try {
    hermod::app::tune_allocator();
    return hermod::app::run_command_line(count, arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "hermod: {}\n", hermod::printable(error.what()));
    return 1;
  }
}
