#include "explanations.hpp"

#include <fmt/core.h>

#include <gpuhost/text.hpp>

#include <algorithm>
#include <cmath>

#include "steps.hpp"

namespace cla {
namespace {

using fmt::format;
using gpuhost::format_count;
using gpuhost::format_figure;
using gpuhost::format_percent;
using gpuhost::format_ratio;
using gpuhost::format_seconds;

std::string sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return gpuhost::join(parts, " ");
}

double slowdown(const CaseResult& result, const CaseResult& best) {
  return result.seconds.median / best.seconds.median;
}

// With a single sample a case has no interval, and so ties with nothing.
bool ties(const CaseResult& result, const CaseResult& best) {
  return result.seconds.overlaps(best.seconds);
}

// Steps 1, 2, 10 and 11 touch every bit. The others see a 32nd of that at most.
double seconds_on_bits(const CaseResult& result) {
  return seconds_of_step(result, 0) + seconds_of_step(result, 1) + seconds_of_step(result, 9) +
         seconds_of_step(result, 10);
}

double seconds_of_kernels(const CaseResult& result) {
  double total = 0;
  for (const gpuhost::KernelRecord& kernel : result.kernels) total += kernel.seconds;
  return total;
}

std::string share_of_steps(const CaseResult& best) {
  const double total = seconds_of_kernels(best);
  if (total == 0) return "";
  return format("Steps 1, 2, 10 and 11, which touch every bit, take {} of the kernels' time.",
                format_percent(seconds_on_bits(best) / total));
}

// Empty unless fewer warps fit on a multiprocessor than with the best block size.
std::string lost_occupancy(const Sweep& sweep, const CaseResult& other) {
  const gpuhost::Occupancy here = occupancy_of(sweep.run.device, other);
  const gpuhost::Occupancy best = occupancy_of(sweep.run.device, sweep.best);
  if (here.fraction >= best.fraction) return "";
  return format(
      "At {} threads the limit on {} cuts occupancy from {} to {}, which leaves fewer loads in "
      "flight.",
      block_of(other), here.limited_by, format_percent(best.fraction),
      format_percent(here.fraction));
}

std::string largest_loss(const CaseResult& other, const CaseResult& best) {
  std::size_t worst = 0;
  const auto loss = [&](std::size_t i) {
    return seconds_of_step(other, i) - seconds_of_step(best, i);
  };
  for (std::size_t step = 1; step < steps.size(); ++step) {
    if (loss(step) > loss(worst)) worst = step;
  }
  if (loss(worst) <= 0) return "";
  return format("Step {} loses most, {}.", worst + 1, format_seconds(loss(worst)));
}

// Where two block sizes take about the same time for each block, starting blocks is what costs.
std::string cost_of_blocks(const CaseResult& smallest, const CaseResult& next) {
  const double each = smallest.seconds.median / blocks_launched(smallest);
  const double next_each = next.seconds.median / blocks_launched(next);
  const bool has_fewer_blocks = 3 * blocks_launched(next) <= 2 * blocks_launched(smallest);
  if (!has_fewer_blocks || std::abs(next_each / each - 1) > 0.2) return "";
  return format(
      "A block costs {} there and {} at {} threads, so the rate at which the GPU starts "
      "blocks sets the time, not the work in them.",
      format_seconds(each), format_seconds(next_each), block_of(next));
}

std::string explain_smallest(const Sweep& sweep) {
  const CaseResult& smallest = *sweep.stepwise.front();
  if (ties(smallest, sweep.best)) return "";
  const std::string per_block = cost_of_blocks(smallest, *sweep.stepwise[1]);
  return sentences(
      {format("Block size {} takes {} as long and launches {} blocks, against {}.",
              block_of(smallest), format_ratio(slowdown(smallest, sweep.best)),
              format_count(blocks_launched(smallest)), format_count(blocks_launched(sweep.best))),
       per_block.empty() ? largest_loss(smallest, sweep.best) : per_block,
       lost_occupancy(sweep, smallest)});
}

std::string explain_largest(const Sweep& sweep) {
  const CaseResult& largest = *sweep.stepwise.back();
  if (ties(largest, sweep.best)) return "";
  const gpuhost::KernelRecord* on_bits = kernel_of_step(largest, 0);
  const auto multiprocessors = static_cast<std::size_t>(sweep.run.device.multiprocessors);
  std::string cause = lost_occupancy(sweep, largest);
  if (on_bits != nullptr && on_bits->blocks() < multiprocessors) {
    cause = format("Even step 1 has only {} for {} multiprocessors.",
                   gpuhost::count_of(on_bits->blocks(), "block"), multiprocessors);
  } else if (cause.empty()) {
    cause =
        "Its occupancy is no lower; the likely cause is that a larger block keeps its place "
        "until the slowest of more warps ends.";
  }
  return sentences({format("Block size {} takes {} as long.", block_of(largest),
                           format_ratio(slowdown(largest, sweep.best))),
                    cause, largest_loss(largest, sweep.best)});
}

std::string as_fast_as(const CaseResult& result, const CaseResult& other) {
  const double ratio = slowdown(other, result);
  return ratio >= 1 ? format("{} as fast as {}", format_ratio(ratio), other.variant)
                    : format("{} as slow as {}", format_ratio(1 / ratio), other.variant);
}

// The size at which ripple's time, which grows with the bits, meets the GPU's nearly fixed costs.
std::string break_even(const Sweep& sweep) {
  const CaseResult& best = sweep.best;
  if (seconds_on_bits(best) == 0) return "";
  const double launching = std::max(0.0, best.host_seconds - best.seconds.median);
  const double fixed = launching + seconds_of_kernels(best) - seconds_on_bits(best);
  const double bits = fixed / sweep.ripple->seconds.median * bits_of(best);
  return format(
      "Launching, waiting and the seven small steps cost {}. In that time ripple adds {} bits, "
      "so it wins on short numbers.",
      format_seconds(fixed), format_count(std::llround(bits)));
}

std::string explain_transfers(const Sweep& sweep) {
  const double total = seconds_with_transfers(sweep.best);
  if (total == 0) return "";
  const double ripple = sweep.ripple->host_seconds;
  return format(
      "Ripple also needs no transfers. With them the GPU takes {}, {} of it to {}, and {}.",
      format_seconds(total), format_percent(std::max(0.0, 1 - sweep.best.host_seconds / total)),
      sweep.run.memory == "managed" ? "migrate pages" : "copy",
      total < ripple ? "is ahead" : "ripple is ahead");
}

}  // namespace

std::string name_best_block(const Sweep& sweep) {
  const std::string time = gpuhost::format_time(sweep.best);
  if (sweep.stepwise.size() == 1) {
    return format("Only block size {} was timed, at {}; --cuda-block 32:512:x2 compares five.",
                  block_of(sweep.best), time);
  }
  std::vector<std::string> tied;
  for (const CaseResult* result : sweep.stepwise) {
    if (ties(*result, sweep.best)) tied.push_back(std::to_string(block_of(*result)));
  }
  if (tied.size() > 1) {
    return format(
        "Block sizes {} tie for best, since their intervals overlap; {} has the lowest "
        "median, {}.",
        gpuhost::list_of(tied), block_of(sweep.best), time);
  }
  const bool has_interval = sweep.best.seconds.samples.size() > 1;
  return format("The best block size for stepwise is {}, at {}{}.", block_of(sweep.best), time,
                has_interval ? "" : ", on the evidence of a single sample");
}

std::string explain_best_block(const Sweep& sweep) {
  const std::string shares = share_of_steps(sweep.best);
  if (sweep.best.emulated && sweep.stepwise.size() > 1) {
    return sentences(
        {"The CPU runs a block's threads one after another, with no warps to hide "
         "latency, so this order says nothing about a GPU's.",
         shares});
  }
  if (sweep.best.kernels.empty()) return "No kernels were traced, so the figures show no cause.";
  return sentences({explain_smallest(sweep), explain_largest(sweep), shares});
}

std::string explain_ripple(const Sweep& sweep) {
  const CaseResult& ripple = *sweep.ripple;
  const auto cycles_a_bit = [](const CaseResult& result) {
    return format_figure(result.host_cycles / bits_of(result));
  };
  const std::string chain =
      format("Ripple makes one pass, but each bit waits for the last one's carry: {} cycles a bit.",
             cycles_a_bit(ripple));
  const std::string lookahead =
      sweep.serial_cla == nullptr
          ? ""
          : format("Lookahead makes eleven passes, which on one core take {} cycles a bit.",
                   cycles_a_bit(*sweep.serial_cla));
  const bool ripple_wins = ripple.host_seconds < sweep.best.host_seconds;
  if (sweep.best.emulated) {
    return sentences({chain, lookahead,
                      format("The emulated kernels take {}, so ripple is {} here. A GPU runs "
                             "thousands of their threads at once, but pays for eleven launches "
                             "and for transfers; only a run on one shows which weighs more.",
                             cycles_a_bit(sweep.best), ripple_wins ? "faster" : "slower")});
  }
  return sentences({chain, lookahead,
                    format("The GPU works on a level's items side by side and takes {} cycles a "
                           "bit, so at this size ripple is {}.",
                           cycles_a_bit(sweep.best), ripple_wins ? "faster" : "slower"),
                    break_even(sweep), explain_transfers(sweep)});
}

std::string describe_packed(const Sweep& sweep) {
  const auto timed = [&](const char* variant) {
    return gpuhost::fastest(gpuhost::of_variant(sweep.all, variant));
  };
  const CaseResult* packed = timed("packed");
  if (packed == nullptr) return "";
  std::vector<std::string> ratios;
  for (const CaseResult* other : {&sweep.best, timed("cub"), timed("gmp")}) {
    if (other != nullptr) ratios.push_back(as_fast_as(*packed, *other));
  }
  const CaseResult* floor = timed("floor");
  return sentences(
      {format("packed keeps eight bits in a byte and adds in one pass. It takes {}: {}.",
              gpuhost::format_time(*packed), gpuhost::list_of(ratios)),
       floor == nullptr ? ""
                        : format("That is {} the time of its memory traffic alone (floor).",
                                 format_ratio(slowdown(*packed, *floor)))});
}

}  // namespace cla
