#include "host/build/supervise.hpp"

#include "host/common/interrupt.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <dirent.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <thread>

namespace gpuhost {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto watch_interval = std::chrono::milliseconds(50);
constexpr std::size_t kept_at_each_end = std::size_t{64} << 10;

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

// A resource limit would not do: CUDA and fiber stacks reserve far more than they touch, and a
// failed malloc shows as a crash with no cause.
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

void drop_middle(std::string& output) {
  if (output.size() <= 3 * kept_at_each_end) return;
  output.replace(kept_at_each_end, output.size() - 2 * kept_at_each_end, "\n[...]\n");
}

}  // namespace

Supervised supervise(Invocation invocation, const Limits& limits) {
  invocation.merge_output = true;
  Process process(invocation);
  Supervised run;
  const auto start = Clock::now();
  auto next_look = start + watch_interval;
  for (bool is_open = true; run.excess.empty();) {
    if (interrupt_signal() != 0) throw StoppedBySignal{};
    pollfd output{process.out_descriptor(), POLLIN, 0};
    if (is_open) {
      poll(&output, 1, watch_interval.count());
      is_open = read_available(output.fd, run.output);
      drop_middle(run.output);
    }
    if (process.wait_for(is_open ? std::chrono::milliseconds(0) : watch_interval)) {
      read_available(output.fd, run.output);
      break;
    }
    const auto now = Clock::now();
    if (now < next_look) continue;
    next_look = now + watch_interval;
    run.seconds = std::chrono::duration<double>(now - start).count();
    if (limits.memory > 0)
      run.peak_memory = std::max(run.peak_memory, resident_bytes(process.id()));
    if (limits.seconds > 0 && run.seconds > limits.seconds) {
      run.timed_out = true;
      run.excess = "took more than " + format_seconds(limits.seconds);
    } else if (run.peak_memory > limits.memory) {
      run.excess = "used more than " + format_bytes(limits.memory) + " of memory";
    }
  }
  const auto ending = process.wait_for(std::chrono::milliseconds(0));
  static_cast<Ending&>(run) = ending ? *ending : process.kill();
  return run;
}

void for_each_in_parallel(std::size_t count, int jobs,
                          const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::thread> threads;
  while (threads.size() + 1 < std::min<std::size_t>(jobs, count)) threads.emplace_back(take_work);
  take_work();
  for (std::thread& thread : threads) thread.join();
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace gpuhost
