#include "host/common/machine.hpp"

#include <gpuhost/text.hpp>

#include <sched.h>
#include <sys/resource.h>
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace gpuhost {
namespace {

// What follows `key` on the first line that starts with it.
std::string field_of(const std::string& file, const std::string& key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t start = line.find_first_not_of(" \t:", key.size());
    return start == std::string::npos ? "" : std::string(trim(line.substr(start)));
  }
  return "";
}

std::size_t figure_of(const std::string& file, const std::string& key = "") {
  return std::strtoull(field_of(file, key).c_str(), nullptr, 10);
}

std::size_t room_below(std::size_t limit, std::size_t used) {
  return limit - std::min(limit, used);
}

// The page cache counts as use, but gives way.
std::size_t room_in_control_groups() {
  std::size_t room = SIZE_MAX;
  const auto narrow = [&](const std::string& limit_file, const std::string& use_file,
                          const std::string& stat_file, const std::string& prefix) {
    const std::size_t limit = figure_of(limit_file);
    if (limit == 0) return;
    const std::size_t cache = figure_of(stat_file, prefix + "inactive_file ") +
                              figure_of(stat_file, prefix + "active_file ");
    room = std::min(room, room_below(limit + cache, figure_of(use_file)));
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> parts = split(line, ':');
    if (parts.size() < 3) continue;
    for (std::filesystem::path group = parts[2];; group = group.parent_path()) {
      if (parts[1].empty()) {
        const std::string start = "/sys/fs/cgroup" + group.string() + "/memory.";
        narrow(start + "max", start + "current", start + "stat", "");
      } else if (parts[1] == "memory") {
        const std::string start = "/sys/fs/cgroup/memory" + group.string() + "/memory.";
        narrow(start + "limit_in_bytes", start + "usage_in_bytes", start + "stat", "total_");
      }
      if (!group.has_relative_path()) break;
    }
  }
  return room;
}

}  // namespace

std::string processor_name() {
  const std::string name = field_of("/proc/cpuinfo", "model name");
  return name.empty() || name == "unknown" ? "CPU" : name;
}

std::size_t total_memory() { return figure_of("/proc/meminfo", "MemTotal") * 1024; }

std::size_t available_memory() {
  std::size_t room =
      std::min(figure_of("/proc/meminfo", "MemAvailable") * 1024, room_in_control_groups());
  for (const auto& [resource, use] : {std::pair{RLIMIT_DATA, "VmData"}, {RLIMIT_AS, "VmSize"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      room = std::min(room, room_below(limit.rlim_cur, figure_of("/proc/self/status", use) * 1024));
    }
  }
  return room;
}

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace gpuhost
