#include "app/serve/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace hermod::app {
namespace {

using std::filesystem::path;

/// The positive numbers that a file starts with. No limit is spelled "max" or -1, and gives none.
std::vector<std::size_t> numbers_in(const path& file) {
  std::ifstream stream(file);
  std::vector<std::size_t> numbers;
  for (std::int64_t number = 0; stream >> number && number > 0;) {
    numbers.push_back(number);
  }
  return numbers;
}

/// The folders of this process's cgroups and of all their ancestors, whose limits hold too.
std::vector<path> cgroup_folders(const path& root) {
  std::vector<path> folders;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, group)) {
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const path& step : path(group).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

void apply_memory_limit(const path& cgroup, Machine& machine) {
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    for (const std::size_t limit : numbers_in(cgroup / file)) {
      machine.memory_bytes = std::min(machine.memory_bytes, limit);
    }
  }
}

void apply_cpu_limit(const path& cgroup, Machine& machine) {
  std::vector<std::size_t> quota_and_period;
  for (const char* file : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    for (const std::size_t number : numbers_in(cgroup / file)) {
      quota_and_period.push_back(number);
    }
  }
  if (quota_and_period.size() == 2) {
    const std::size_t period = quota_and_period[1];
    machine.cores = std::min(machine.cores, (quota_and_period[0] + period - 1) / period);
  }
}

std::size_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

Machine Machine::measure(const path& root) {
  Machine machine = {
      .memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
      .cores = usable_cores()};
  for (const path& cgroup : cgroup_folders(root)) {
    apply_memory_limit(cgroup, machine);
    apply_cpu_limit(cgroup, machine);
  }
  return machine;
}

std::size_t resident_bytes() {
  const std::vector<std::size_t> pages = numbers_in("/proc/self/statm");
  return pages.size() < 2 ? 0 : pages[1] * sysconf(_SC_PAGESIZE);
}

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void raise_open_file_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace hermod::app
