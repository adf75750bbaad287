#include "host/modules/compile/jobs/supervise.hpp"

#include "host/modules/compile/jobs/processes.hpp"
#include "host/system/stopwatch.hpp"

#include <gpuhost/text.hpp>

#include <poll.h>

namespace gpuhost {
namespace {

constexpr auto watch_interval = std::chrono::milliseconds(50);
constexpr std::size_t kept_at_each_end = std::size_t{64} << 10;

void drop_middle(std::string& output) {
  if (output.size() <= 3 * kept_at_each_end) return;
  output.replace(kept_at_each_end, output.size() - 2 * kept_at_each_end, "\n[...]\n");
}

}  // namespace

Supervised supervise(Invocation invocation, const Limits& limits) {
  invocation.merge_output = true;
  Process process(invocation);
  Supervised run;
  const Stopwatch stopwatch;
  Stopwatch since_look;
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
    if (since_look.seconds() < std::chrono::duration<double>(watch_interval).count()) continue;
    since_look = {};
    run.seconds = stopwatch.seconds();
    // A resource limit would not do: CUDA and fiber stacks reserve far more than they touch, and a
    // failed malloc shows as a crash with no cause.
    if (limits.memory > 0) {
      run.peak_memory = std::max(run.peak_memory, resident_bytes(process.id()));
    }
    if (limits.seconds > 0 && run.seconds > limits.seconds) {
      run.timed_out = true;
      run.excess = "took more than " + format_seconds(limits.seconds);
    } else if (run.peak_memory > limits.memory) {
      run.excess = "used more than " + format_bytes(limits.memory) + " of memory";
    }
  }
  run.seconds = stopwatch.seconds();
  const auto ending = process.wait_for(std::chrono::milliseconds(0));
  static_cast<Ending&>(run) = ending ? *ending : process.kill();
  return run;
}

}  // namespace gpuhost
