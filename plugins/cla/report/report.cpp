// A section for each of the assignment's questions. A cause is given only where the figures show
// it.
#include "report.hpp"

#include <fmt/core.h>

#include <gpuhost/occupancy.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "../verify/steps.hpp"

namespace cla {
namespace {

using namespace gpuhost;
using fmt::format;
using Cases = Report::Cases;

// The timed cases of one problem, among which is stepwise.
struct Sweep {
  const RunInfo& run;
  Cases stepwise;            // by block size, ascending
  const CaseResult& best;    // of those
  const CaseResult* ripple;  // null where it has no time, like the next
  const CaseResult* serial_cla;

  // "an estimated 399 us"
  std::string time_of(const CaseResult& result) const {
    return (result.estimated ? "an estimated " : "") + format_seconds(result.seconds.median);
  }
  std::string label(const std::string& text) const {
    return text + (best.estimated ? " (estimated)" : best.emulated ? " (emulated)" : "");
  }
};

double bits_of(const CaseResult& result) { return result.problem.number("bits"); }
std::size_t block_of(const CaseResult& result) { return result.launch.size("cuda-block"); }

std::size_t blocks_launched(const CaseResult& result) {
  std::size_t blocks = 0;
  for (const KernelRecord& kernel : result.kernels) blocks += kernel.blocks();
  return blocks;
}

// Steps count from 0 here. It is 0 if no kernel of the step's name was recorded.
double seconds_of_step(const CaseResult& result, std::size_t step) {
  const auto found = std::ranges::find(result.kernels, steps[step].kernel, &KernelRecord::name);
  return found != result.kernels.end() ? found->seconds : 0;
}

std::string time_of_step(const CaseResult& result, std::size_t step) {
  const double seconds = seconds_of_step(result, step);
  return seconds > 0 ? format_seconds(seconds) : "-";
}

// Steps 1, 2, 10 and 11 touch every bit. The others see a 32nd of that at most.
double seconds_on_bits(const CaseResult& result) {
  return seconds_of_step(result, 0) + seconds_of_step(result, 1) + seconds_of_step(result, 9) +
         seconds_of_step(result, 10);
}

double seconds_of_kernels(const CaseResult& result) {
  double total = 0;
  for (const KernelRecord& kernel : result.kernels) total += kernel.seconds;
  return total;
}

// On the host's clock, from operands in its memory to the sum there. 0 if nothing was transferred.
double seconds_with_transfers(const CaseResult& result) {
  if (result.first_run_seconds > 0) return result.first_run_seconds + result.download_seconds;
  const double transfers = result.upload_seconds + result.download_seconds;
  return transfers > 0 ? result.host_seconds + transfers : 0;
}

const KernelRecord& largest_grid(const CaseResult& result) {
  return *std::ranges::max_element(result.kernels, {}, &KernelRecord::blocks);
}

Occupancy occupancy_of(const Sweep& sweep, const CaseResult& result) {
  if (result.kernels.empty()) return {};
  return occupancy(sweep.run.device, largest_grid(result));
}

std::string time_ratio(const CaseResult& a, const CaseResult& b) {
  return format_ratio(a.seconds.median / b.seconds.median);
}

// 1. How does each kernel work?
Table kernels_table(const Sweep& sweep) {
  Table table{
      format("A thread for each item, which generates (g) or propagates (p) a carry: "
             "c = g or (p and c below). A block of 32 has p if all its items do, and "
             "else the g of the highest that does not. {} at block size {}.",
             sweep.label("Times"), block_of(sweep.best)),
      {"Step", "Kernel", sweep.run.learner_files.empty() ? "How it works" : "Its task", "Time"}};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    table.rows.push_back(
        {std::to_string(i + 1), steps[i].kernel, steps[i].summary, time_of_step(sweep.best, i)});
  }
  return table;
}

// 2 and 3. How many cycles do the serial adders take, and the kernels at each block size?
void add_cycles(Report& report, const Sweep& sweep) {
  Table cycles{format("Host cycles and time from the first launch to the end of the last, by the "
                      "{} at {} GHz",
                      sweep.run.cycle_counter, format_figure(sweep.run.cycle_counter_hz / 1e9)),
               {"Adder", "Cycles", "Time", "Kernels", "Blocks", "Occupancy"}};
  if (sweep.best.estimated) {
    cycles.caption += format(". For stepwise they are estimated for {}, without the host's share",
                             with_article(sweep.run.device));
  }
  const auto add_row = [&](const std::string& name, const CaseResult& result) {
    const double filled = occupancy_of(sweep, result).fraction;
    cycles.rows.push_back({name, format_count(std::llround(result.host_cycles)),
                           format_seconds(result.host_seconds),
                           result.on_host ? "-" : format_seconds(result.seconds.median),
                           result.kernels.empty() ? "-" : format_count(blocks_launched(result)),
                           filled > 0 ? format_percent(filled) : "-"});
  };
  for (const CaseResult* serial : {sweep.serial_cla, sweep.ripple}) {
    if (serial != nullptr) add_row(serial->variant, *serial);
  }

  Chart chart{.kind = Chart::Kind::bars,
              .title = sweep.label("stepwise by block size"),
              .x = {"Block size", "threads"},
              .y = {"Host cycles", "millions"},
              .series = {{"stepwise"}}};
  Table by_step{sweep.best.estimated ? "Estimated at each block size"
                                     : "From one traced run at each block size",
                {"Kernel"}};
  for (const Step& step : steps) by_step.rows.push_back({step.kernel});
  for (const CaseResult* result : sweep.stepwise) {
    const std::string block = std::to_string(block_of(*result));
    add_row("stepwise " + block + (result->rankable() ? "" : " (emulated)"), *result);
    chart.series[0].points.push_back({1.0 * chart.categories.size(), result->host_cycles / 1e6});
    chart.categories.push_back(block);
    by_step.header.push_back(block);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      by_step.rows[i].push_back(time_of_step(*result, i));
    }
  }
  report.section("Cycles").add(cycles);
  if (sweep.stepwise.size() == 1 || !sweep.best.rankable()) return;
  report.section("Cycles").add(chart);
  report.section("Time of each step", Section::Rank::detail).add(by_step);
}

// 4. Which block size is best, and why? With a single sample a case ties with nothing.
std::string name_best_block(const Sweep& sweep) {
  const CaseResult& best = sweep.best;
  if (sweep.stepwise.size() == 1) {
    return format("Only block size {} was timed, at {}; --cuda-block 32:512:x2 compares five.",
                  block_of(best), sweep.time_of(best));
  }
  std::vector<std::string> tied;
  for (const CaseResult* result : sweep.stepwise) {
    if (are_level(*result, best)) tied.push_back(std::to_string(block_of(*result)));
  }
  if (tied.size() > 1 && best.estimated) {
    return format("Block sizes {} tie for best, at {}.", list_of(tied), sweep.time_of(best));
  }
  if (tied.size() > 1) {
    return format(
        "Block sizes {} tie for best, since their intervals overlap; {} has the lowest median, {}.",
        list_of(tied), block_of(best), format_time(best));
  }
  return format(
      "The best block size for stepwise is {}, at {}{}.", block_of(best), sweep.time_of(best),
      best.estimated || best.seconds.samples.size() > 1 ? ""
                                                        : ", on the evidence of a single sample");
}

// Each of the next few gives a sentence with a space before it, or nothing where it does not hold.
std::string lost_occupancy(const Sweep& sweep, const CaseResult& other) {
  const Occupancy here = occupancy_of(sweep, other);
  const Occupancy best = occupancy_of(sweep, sweep.best);
  if (here.fraction >= best.fraction) return "";
  return format(
      " At {} threads the limit on {} cuts occupancy from {} to {}, which leaves fewer loads in "
      "flight.",
      block_of(other), here.limited_by, format_percent(best.fraction),
      format_percent(here.fraction));
}

std::string largest_loss(const CaseResult& other, const CaseResult& best) {
  std::vector<double> losses;
  losses.reserve(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    losses.push_back(seconds_of_step(other, i) - seconds_of_step(best, i));
  }
  const auto worst = std::ranges::max_element(losses);
  if (*worst <= 0) return "";
  return format(" Step {} loses most, {}.", worst - losses.begin() + 1, format_seconds(*worst));
}

// Where two block sizes take about the same time for each block, starting blocks is what costs.
std::string cost_of_blocks(const CaseResult& smallest, const CaseResult& next) {
  const double each = smallest.seconds.median / blocks_launched(smallest);
  const double next_each = next.seconds.median / blocks_launched(next);
  const bool has_fewer_blocks = 3 * blocks_launched(next) <= 2 * blocks_launched(smallest);
  if (!has_fewer_blocks || std::abs(next_each / each - 1) > 0.2) return "";
  return format(
      " A block costs {} there and {} at {} threads, so the rate at which the GPU starts blocks "
      "sets the time, not the work in them.",
      format_seconds(each), format_seconds(next_each), block_of(next));
}

std::string explain_smallest(const Sweep& sweep, const CaseResult& smallest) {
  if (are_level(smallest, sweep.best)) return "";
  const std::string per_block = cost_of_blocks(smallest, *sweep.stepwise[1]);
  return format(" Block size {} takes {} as long and launches {} blocks, against {}.{}{}",
                block_of(smallest), time_ratio(smallest, sweep.best),
                format_count(blocks_launched(smallest)), format_count(blocks_launched(sweep.best)),
                per_block.empty() ? largest_loss(smallest, sweep.best) : per_block,
                lost_occupancy(sweep, smallest));
}

std::string explain_largest(const Sweep& sweep, const CaseResult& largest) {
  if (are_level(largest, sweep.best)) return "";
  const auto multiprocessors = static_cast<std::size_t>(sweep.run.device.multiprocessors);
  std::string cause = lost_occupancy(sweep, largest);
  if (!largest.kernels.empty() && largest_grid(largest).blocks() < multiprocessors) {
    cause = format(" Even the largest grid has only {} for {} multiprocessors.",
                   count_of(largest_grid(largest).blocks(), "block"), multiprocessors);
  } else if (cause.empty() && !largest.kernels.empty() && !largest_grid(largest).bound.empty()) {
    cause = format(" By the counts, its largest grid is bound by {}.", largest_grid(largest).bound);
  }
  return format(" Block size {} takes {} as long.{}{}", block_of(largest),
                time_ratio(largest, sweep.best), cause, largest_loss(largest, sweep.best));
}

std::string explain_best_block(const Sweep& sweep) {
  std::string shares;
  if (const double total = seconds_of_kernels(sweep.best); total > 0) {
    shares = format(" Steps 1, 2, 10 and 11, which touch every bit, take {} of the kernels' time.",
                    format_percent(seconds_on_bits(sweep.best) / total));
  }
  if (sweep.best.kernels.empty()) return " No kernels were traced, so the figures show no cause.";
  return explain_smallest(sweep, *sweep.stepwise.front()) +
         explain_largest(sweep, *sweep.stepwise.back()) + shares;
}

// 5. What is the speed-up over each serial adder?
std::string describe_speed_up(const Sweep& sweep) {
  std::vector<std::string> by_cycles;
  std::vector<std::string> with_transfers;
  const double total = seconds_with_transfers(sweep.best);
  for (const CaseResult* serial : {sweep.serial_cla, sweep.ripple}) {
    if (serial == nullptr) continue;
    const std::string over = " over " + serial->variant;
    by_cycles.push_back(format_ratio(serial->host_cycles / sweep.best.host_cycles) + over);
    if (total > 0) with_transfers.push_back(format_ratio(serial->host_seconds / total) + over);
  }
  if (by_cycles.empty()) return "No serial adder has a time, so there is no speed-up to give.";
  if (sweep.best.estimated) {
    return format(
        "At block size {} the speed-up is {}. That mixes the kernels' estimated time with the "
        "host's "
        "measured one, and leaves out the transfers.",
        block_of(sweep.best), list_of(by_cycles));
  }
  return format(
      "By host cycles, the speed-up at block size {} is {}. {}.", block_of(sweep.best),
      list_of(by_cycles),
      total > 0 ? "With transfers it is " + list_of(with_transfers) : "No transfers were measured");
}

// 6. Why can ripple be faster or slower than the GPU?
std::string explain_ripple(const Sweep& sweep, const CaseResult& ripple) {
  const CaseResult& best = sweep.best;
  const auto a_bit = [](const CaseResult& c) { return format_figure(c.host_cycles / bits_of(c)); };
  const char* const standing = ripple.host_seconds < best.host_seconds ? "faster" : "slower";
  std::string text =
      format("Ripple makes one pass, but each bit waits for the last one's carry: {} cycles a bit.",
             a_bit(ripple));
  if (sweep.serial_cla != nullptr) {
    text += format(" Lookahead makes eleven passes, which on one core take {} cycles a bit.",
                   a_bit(*sweep.serial_cla));
  }
  if (!best.rankable()) {
    return text +
           " A GPU runs thousands of threads at once, but pays for its launches and for transfers.";
  }
  text += format(
      " The GPU works on a level's items side by side and takes {}{} cycles a bit, so at this size "
      "ripple is {}.",
      best.estimated ? "an estimated " : "", a_bit(best), standing);

  // The size at which ripple's time, which grows with the bits, meets the GPU's nearly fixed costs.
  if (seconds_on_bits(best) > 0) {
    const double launching = std::max(0.0, best.host_seconds - best.seconds.median);
    const double fixed = launching + seconds_of_kernels(best) - seconds_on_bits(best);
    text += format(
        " {} seven small steps cost {}. In that time ripple adds {} bits, "
        "so it wins on short numbers.",
        best.estimated ? "Its" : "Launching, waiting and the", format_seconds(fixed),
        format_count(std::llround(fixed / ripple.seconds.median * bits_of(best))));
  }
  if (const double total = seconds_with_transfers(best); total > 0) {
    text += format(
        " Ripple also needs no transfers. With them the GPU takes {}, {} of it to {}, and {}.",
        format_seconds(total), format_percent(std::max(0.0, 1 - best.host_seconds / total)),
        sweep.run.memory == "managed" ? "migrate pages" : "copy",
        total < ripple.host_seconds ? "is ahead" : "ripple is ahead");
  }
  return text;
}

std::string describe_packed(const Sweep& sweep, const CaseResult& packed, const Cases& cases) {
  std::vector<std::string> ratios;
  for (const std::string variant : {"stepwise", "cub", "gmp"}) {
    const CaseResult* other = fastest(of_variant(cases, variant));
    if (other == nullptr) continue;
    ratios.push_back((packed.seconds.median <= other->seconds.median
                          ? time_ratio(*other, packed) + " as fast as " + variant
                          : time_ratio(packed, *other) + " as slow as " + variant) +
                     (packed.estimated && other->on_host ? " (whose time is measured)" : ""));
  }
  std::string floor;
  if (const CaseResult* limit = fastest(of_variant(cases, "floor"))) {
    floor = format(" That is {} the time of its memory traffic alone (floor).",
                   time_ratio(packed, *limit));
  }
  return format("packed keeps eight bits in a byte and adds in one pass. It takes {}: {}.{}",
                sweep.time_of(packed), list_of(ratios), floor);
}

}  // namespace

void write_report(Report& report) {
  const std::vector<Cases> problems = report.timed_by_problem();
  Cases cases;  // of the largest problem on which stepwise has a time
  for (const Cases& problem : problems) {
    if (of_variant(problem, "stepwise").empty()) continue;
    if (cases.empty() || bits_of(*problem[0]) > bits_of(*cases[0])) cases = problem;
  }
  if (cases.empty()) return report.add_overview();

  const auto best_of = [&](const char* variant) { return fastest(of_variant(cases, variant)); };
  Sweep sweep{report.run(), of_variant(cases, "stepwise"), *best_of("stepwise"),
              best_of("serial-ripple"), best_of("serial-cla")};
  std::ranges::sort(sweep.stepwise, {}, [](const CaseResult* c) { return block_of(*c); });

  report.title("Carry-lookahead addition of " + count_of(sweep.best.problem.size("bits"), "bit"));
  report.section("The eleven kernels").add(kernels_table(sweep));
  add_cycles(report, sweep);
  const bool is_rankable = sweep.best.rankable();
  const std::string unknown =
      "Emulated times say nothing about a GPU. With nvcc, the simulator estimates this.";
  report.section("Best block size").paragraph(is_rankable ? name_best_block(sweep) : unknown);
  if (const std::string why = is_rankable ? explain_best_block(sweep) : ""; !why.empty()) {
    report.section("Best block size").answer(std::string(trim(why)));
  }
  report.section("Speed-up").paragraph(is_rankable ? describe_speed_up(sweep) : unknown);
  if (sweep.ripple != nullptr) {
    report.section("Ripple against the GPU").answer(explain_ripple(sweep, *sweep.ripple));
  }
  if (const CaseResult* packed = best_of("packed"); packed != nullptr && is_rankable) {
    report.section("The tuned kernel", Section::Rank::footnote)
        .paragraph(describe_packed(sweep, *packed, cases));
  }

  // The hand-in is one page, so there the overview is a detail unless sizes or patterns were swept.
  if (problems.size() == 1) {
    report.section("Overview", Section::Rank::detail);
  } else {
    report.section("Overview")
        .paragraph(format("The sweep has {}. The sections above are about {}.",
                          count_of(problems.size(), "problem"), sweep.best.problem.to_string()));
  }
  report.add_overview();
}

}  // namespace cla
