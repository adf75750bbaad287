#include "host/modules/compile/jobs/processes.hpp"

#include <gpuhost/text.hpp>

#include <dirent.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

namespace gpuhost {
namespace {

struct ProcessUse {
  int id = 0;
  std::size_t pages = 0;
};

using ProcessesByParent = std::multimap<int, ProcessUse>;

ProcessesByParent list_processes() {
  ProcessesByParent processes;
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return processes;
  while (const dirent* entry = readdir(folder)) {
    ProcessUse use{std::atoi(entry->d_name)};
    if (use.id == 0) continue;
    std::FILE* file = std::fopen(fmt::format("/proc/{}/stat", use.id).c_str(), "re");
    if (file == nullptr) continue;
    std::array<char, 1024> line{};
    const std::size_t length = std::fread(line.data(), 1, line.size() - 1, file);
    std::fclose(file);
    // The program's name may hold spaces, so fields count from its closing bracket. See proc(5).
    const std::string_view text(line.data(), length);
    const auto fields = split(text.substr(text.rfind(')') + 1), ' ');
    if (fields.size() < 23) continue;
    use.pages = std::strtoull(fields[22].data(), nullptr, 10);
    processes.emplace(std::atoi(fields[2].data()), use);
  }
  closedir(folder);
  return processes;
}

std::set<int> own_children() {
  std::set<int> children;
  for (const auto& [parent, use] : list_processes()) {
    if (parent == getpid()) children.insert(use.id);
  }
  return children;
}

}  // namespace

OrphanSweeper::OrphanSweeper() : older_children_(own_children()) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// Each that dies may leave orphans in turn.
OrphanSweeper::~OrphanSweeper() {
  for (bool has_found = true; has_found;) {
    has_found = false;
    for (const int child : own_children()) {
      if (older_children_.contains(child)) continue;
      has_found = true;
      // Its whole group at once, or one that keeps forking would always be a step ahead.
      const int group = getpgid(child);
      if (group > 1 && group != getpgrp()) kill(-group, SIGKILL);
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

std::size_t resident_bytes(int root) {
  ProcessesByParent processes = list_processes();
  std::size_t pages = 0;
  for (const auto& [parent, use] : processes) pages += use.id == root ? use.pages : 0;
  for (std::vector<int> parents{root}; !parents.empty();) {
    const auto [first, last] = processes.equal_range(parents.back());
    parents.pop_back();
    for (auto child = first; child != last; ++child) {
      pages += child->second.pages;
      parents.push_back(child->second.id);
    }
    processes.erase(first, last);
  }
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace gpuhost
