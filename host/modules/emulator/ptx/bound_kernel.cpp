#include "host/modules/emulator/ptx/bound_kernel.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "host/modules/emulator/ptx/machine/sites.hpp"
#include "host/modules/emulator/ptx/machine/worker.hpp"
#include "host/modules/emulator/runtime/backlog.hpp"
#include "host/modules/emulator/runtime/state.hpp"

namespace gpuhost::emulator::ptx {
namespace {

// What kernels have started. A child's own work goes before that of its parent's later children.
// This is a list and no recursion, since a kernel may launch itself again a million times.
struct Offspring {
  std::deque<std::function<void()>> work;
  bool is_running = false;

  void run_after(Launch& parent) {
    work.insert(work.begin(), parent.tail_work.begin(), parent.tail_work.end());
    work.insert(work.begin(), parent.child_work.begin(), parent.child_work.end());
  }

  void run() {
    if (std::exchange(is_running, true)) return;
    while (!work.empty()) {
      const std::function<void()> next = std::move(work.front());
      work.pop_front();
      next();
    }
    is_running = false;
  }
};

class BoundKernel final : public PollingCall {
 public:
  BoundKernel(const Kernel& kernel, void** arguments)
      : kernel_(kernel), parameters_(kernel.parameter_bytes) {
    const KernelFacts& facts = kernel.facts;
    for (std::size_t i = 0; i < facts.parameter_bytes.size(); ++i) {
      std::memcpy(parameters_.data() + facts.parameter_offsets[i], arguments[i],
                  facts.parameter_bytes[i]);
    }
  }

  void run_blocks(Grid& grid) const override {
    std::unique_lock lock(mutex_);
    const bool is_first = !launch_;
    if (is_first) launch_ = std::make_unique<Launch>(grid, kernel_, parameters_);
    lock.unlock();
    if (!is_first && launch_->meter && launch_->meter->needs_one_core()) return;
    if (!is_first) launch_->lets_others_in.wait(false);
    run_clusters(*launch_);
  }

  void describe(const Grid& grid, KernelRecord& record) const override {
    const KernelFacts& facts = kernel_.facts;
    record.symbol = facts.symbol;
    record.registers = facts.registers;
    record.local_bytes = facts.registers > 0 ? facts.frame_bytes : facts.local_bytes;
    record.spilled_bytes =
        facts.frame_bytes - std::min(facts.frame_bytes, round_up(facts.local_bytes, 16));
    if (!launch_->meter) return;
    record.seconds = 0;  // the simulator's own time must not pass for an estimate
    if (!grid.stopped) launch_->meter->describe(record, ptx_sites());
  }

  void after_blocks(Grid& grid) const override {
    launch_->flush_output();
    if (!grid.stopped) the<Offspring>().run_after(*launch_);
    launch_.reset();
    the<Offspring>().run();
  }

  bool polls() const override { return kernel_.polls; }

 private:
  const Kernel& kernel_;
  std::vector<std::byte> parameters_;

  // A graph launches the same call again and again, but never twice at once.
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Launch> launch_;
};

}  // namespace

std::shared_ptr<const KernelCall> bind_arguments(const Kernel& kernel, void** arguments) {
  return std::make_shared<BoundKernel>(kernel, arguments);
}

}  // namespace gpuhost::emulator::ptx
