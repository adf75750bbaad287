// A loop on all the host's cores, so that the reference for a large problem is soon ready.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace gpuhost {

// Calls body(first, end) for ranges that together cover 0 to count - 1, several at a time, and
// returns when all are done. It passes on an exception from `body`. The ranges depend on the
// machine, so the result must not. Where an item is only a few operations, name the `fewest` that
// are worth a thread.
//
//   gpuhost::parallel_for(rows, [&](std::size_t first, std::size_t end) {
//     for (std::size_t row = first; row < end; ++row) ...
//   });
template <class Body>
void parallel_for(std::size_t count, const Body& body, std::size_t fewest = 1) {
  cpu_set_t allowed;
  const std::size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;

  // With eight ranges for each core, a core that is busy elsewhere holds up only a small part.
  const std::size_t step = std::max(fewest, count / (8 * cores) + 1);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t first = next.fetch_add(step); first < count; first = next.fetch_add(step)) {
      body(first, std::min(first + step, count));
    }
  };

  // A future waits for its thread when it is destroyed, so none outlives an exception.
  std::vector<std::future<void>> others;
  for (std::size_t core = 1; core < cores && core * step < count; ++core) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace gpuhost
