#include "plugin_api/cpu/executor/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "plugin_api/cpu/executor/scheduler.hpp"

namespace gpuhost::cpu {
namespace {

// The caller starts at once and waits only for helpers that joined, so a small grid never pays for
// waking them.
class Helpers {
 public:
  explicit Helpers(int count) {
    try {
      for (int i = 0; i < count; ++i) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      // Under a limit on threads or memory, fewer do the same work.
    }
  }

  void run(Grid& grid) {
    std::unique_lock lock(mutex_);
    open_grid_ = &grid;
    lock.unlock();
    opened_.notify_all();
    Scheduler::of_this_thread().run(grid);
    lock.lock();
    open_grid_ = nullptr;
    left_.wait(lock, [this] { return busy_ == 0; });
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      opened_.wait(lock, [this] { return open_grid_ != nullptr; });
      Grid& grid = *open_grid_;
      ++busy_;
      lock.unlock();
      Scheduler::of_this_thread().run(grid);
      lock.lock();
      open_grid_ = nullptr;  // it has no blocks left
      if (--busy_ == 0) left_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  Grid* open_grid_ = nullptr;
  int busy_ = 0;
};

}  // namespace

void run_on_cores(Grid& grid, int cores) {
  const std::uint64_t blocks = volume(grid.blocks);
  // Enough threads in a claim to hide its cost, and enough claims to even out the cores.
  grid.blocks_per_claim =
      std::clamp<std::uint64_t>(blocks / (16 * cores), 1, 4096 / volume(grid.threads));
  if (cores == 1 || blocks == 1) return Scheduler::of_this_thread().run(grid);
  static Helpers& helpers = *new Helpers(cores - 1);  // they wait in it until the process ends
  helpers.run(grid);
}

}  // namespace gpuhost::cpu
