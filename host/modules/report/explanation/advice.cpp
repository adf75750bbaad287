#include "host/modules/report/explanation/advice.hpp"

#include "host/modules/report/explanation/patterns.hpp"

#include <gpuhost/occupancy.hpp>
#include <gpuhost/rounding_up.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

namespace gpuhost {
namespace {

using fmt::format;

struct Subject {
  const KernelRecord& kernel;
  const Counts& all;
  const Counts& line;  // all zeros if the waste has none
  const Waste& waste;
  const std::string& source;
  const DeviceInfo& device;

  const char* verb() const { return waste.request.is_store ? "write" : "read"; }
};

double times(std::uint64_t count, std::uint64_t unit) {
  return static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(unit, 1));
}

// "32" and "2.5", for an average.
std::string about_times(std::uint64_t count, std::uint64_t unit) {
  const double average = times(count, unit);
  return average < 10 ? format("{:.2g}", average) : format_count(std::llround(average));
}

std::string bytes_apart(std::int64_t bytes) { return count_of(std::abs(bytes), "byte") + " apart"; }

Advice on_bank_conflict(const Subject& s) {
  const WarpRequest& request = s.waste.request;
  const Pattern pattern = pattern_of(request);
  const BankUse use = banks_of(request);
  std::set<int> banks;
  for (const ServedWord& word : use.words) banks.insert(word.bank);
  const std::string lead = format("{}-way bank conflict: ", use.ways);
  Advice advice{
      .picture = {{RequestPicture::Over::banks, request,
                   format("One request takes {} (steps), since a bank serves one word at a time.",
                          count_of(use.wavefronts, "wavefront"))}}};
  if (!pattern.is_regular) {
    advice.cause = lead + format(
                              "the lanes of a warp {} scattered words, and up to {} of "
                              "them lie in one bank.",
                              s.verb(), use.ways);
    advice.cure = "Arrange the data so that neighbouring lanes use neighbouring words.";
    return advice;
  }

  const bool is_strided = std::abs(pattern.step) > request.bytes;
  const std::int64_t pitch = std::abs(is_strided ? pattern.step : pattern.jump);
  const std::string distance = pitch % 4 == 0 && request.bytes == 4
                                   ? "words " + format_count(pitch / 4) + " apart"
                                   : "values " + bytes_apart(pitch);
  advice.cause =
      lead + format("{} {} {}, which {}.",
                    is_strided ? "the lanes of a warp"
                               : format("groups of {}", count_of(pattern.run, "lane")),
                    s.verb(), distance,
                    banks.size() == 1 ? format("all lie in bank {}", *banks.begin())
                                      : format("lie in only {} of the 32 banks", banks.size()));
  if (is_strided && request.bytes == 4 && pitch % 8 == 4) {  // an odd stride alone is harmless
    advice.cause =
        lead + format("groups of {} {} {}, and lanes of different groups use the same bank.",
                      count_of(pattern.run, "lane"), s.verb(), distance);
  }
  const std::string array = request.array.empty() ? "the array" : "`" + request.array + "`";
  const int padding = best_padding(request, pitch);
  const bool has_rows = s.kernel.block[1] > 1 || s.source.find("][") != std::string::npos;
  if (padding > 0 && has_rows && pitch >= 32) {
    advice.cure =
        format("Make the rows of {} {} longer.", array,
               padding == 4 && request.bytes == 4 ? "one element" : count_of(padding, "byte"));
    // So short a step may well lie within a row, where longer rows change nothing.
    if (pitch < 128) {
      advice.cure += " If these lanes are all in one row, give them neighbouring elements instead.";
    }
    return advice;
  }
  advice.cure = "Let neighbouring lanes use neighbouring elements, as in s[threadIdx.x]";
  if (padding > 0 && pitch >= 64) {
    advice.cure += format(", or leave {} bytes unused after every {} of {}", padding, pitch, array);
  }
  advice.cure += ".";
  return advice;
}

Advice on_uncoalesced(const Subject& s) {
  const WarpRequest& request = s.waste.request;
  const Pattern pattern = pattern_of(request);
  const std::size_t sectors = sectors_of(request).size();
  const unsigned bytes = pattern.lanes * request.bytes;
  const std::string cost = format("so one request moves {} of 32 bytes where {} would do.",
                                  count_of(sectors, "sector"), (bytes + 31) / 32);
  Advice advice{
      .picture = {{RequestPicture::Over::sectors, request,
                   format("One request moves {} bytes to {} {}; only the blue ones are used.",
                          format_count(32 * sectors), s.verb(), bytes)}}};
  const std::int64_t step = std::abs(pattern.step);
  if (!pattern.is_regular) {
    advice.cause =
        format("Scattered: the lanes of a warp {} at irregular addresses, {}", s.verb(), cost);
    advice.cure =
        s.line.global_atomics > 0
            ? "If the targets fit in shared memory, let each block gather its share there first."
            : "Sort or group the work so that neighbouring lanes use neighbouring addresses.";
  } else if (step <= request.bytes && (pattern.run * request.bytes >= 32 || pattern.jump == 0)) {
    advice.cause =
        format("Misaligned: the lanes of a warp {} adjacent values, but start inside a sector, {}",
               s.verb(), cost);
    advice.cure =
        "Start each row or range at a multiple of 32 bytes; cudaMallocPitch does that for rows.";
  } else if (step <= request.bytes) {
    advice.cause = format("Not coalesced: only {} in a row {} adjacent values, {}",
                          count_of(pattern.run, "lane"), s.verb(), cost);
    advice.cure = "Make the block wider in x, so that a warp's 32 lanes lie in one row.";
  } else {
    advice.cause = format("Not coalesced: the lanes of a warp {} values {}, {}", s.verb(),
                          bytes_apart(step), cost);
    if (pattern.has_gaps) {
      advice.cure = "Give the work to neighbouring lanes, with no idle ones between them.";
    } else if (step <= 64) {
      advice.cure =
          "Let neighbouring threads take neighbouring elements. If these are a struct's fields, "
          "keep each field in an array of its own.";
    } else if (s.kernel.block[1] == 1) {
      advice.cure =
          "Let neighbouring threads take neighbouring elements: a warp should share one row or "
          "range, with lane t taking elements t, t + 32 and so on.";
    } else {
      advice.cure =
          "Let threadIdx.x run along a row, so that neighbouring threads take neighbouring "
          "elements. If another access needs the present order, pass the data through a tile in "
          "shared memory.";
    }
  }
  return advice;
}

Advice on_constant_passes(const Subject& s) {
  return {.cause = format("The lanes of a warp read {} different addresses of constant memory on "
                          "average, and it serves one at a time.",
                          about_times(s.line.constant_passes, s.line.constant_requests)),
          .cure =
              "Keep constant memory for values that all lanes read at once. Put this table in "
              "shared or global memory."};
}

Advice on_global_atomics(const Subject& s) {
  const bool is_once_a_block =
      std::min(s.line.most_at_global_address, s.line.global_atomics) <= s.all.blocks;
  const std::string atomics = count_of(s.line.global_atomics, "atomic");
  const std::string meeting = s.line.most_at_global_address >= s.line.global_atomics
                                  ? "All " + atomics + " of this line"
                                  : format("Of this line's {}, up to {}", atomics,
                                           format_count(s.line.most_at_global_address));
  return {
      .cause = meeting + " go to one address of global memory, so they run one after another.",
      .cure =
          is_once_a_block
              ? "Use fewer blocks, and let each work through more of the data before its atomic."
              : "Combine the values within each block first, in shared memory or with shuffles, "
                "and let the block make one atomic for each address."};
}

Advice on_shared_atomics(const Subject& s) {
  return {.cause = format(
              "These shared atomics collide, so they run one after another: a request needs {} "
              "wavefronts, and up to {} atomics of a block go to one address.",
              about_times(s.line.wavefronts, s.line.shared_requests),
              format_count(s.line.most_at_shared_address)),
          .cure =
              "Combine a warp's values with shuffles first, so that one lane makes the atomic; or "
              "keep several copies of the counters."};
}

Advice on_division(const Subject& /*s*/) {
  return {.cause =
              "This divides integers by a number that is known only at run time. A GPU has no "
              "instruction for that, so it takes about 20 instructions, or 80 for 64 bits.",
          .cure =
              "Make the divisor a constant, use >> and & if it is a power of two, or take the "
              "indices from a grid of two dimensions."};
}

Advice on_local_memory(const Subject& s) {
  return {.cause = format("A thread's own array is in local memory, which is as slow as global "
                          "memory. The kernel moves {} there.",
                          format_bytes(static_cast<double>(s.all.local_bytes))),
          .cure =
              "An array stays in registers only if every index is known to the compiler, so unroll "
              "the loops over it; or put it in shared memory."};
}

Advice on_spills(const Subject& s) {
  return {.cause = format("Its {} registers are too few, so each thread spills {} to local memory. "
                          "That traffic is in neither the counts nor the estimate.",
                          s.kernel.registers, count_of(s.kernel.spilled_bytes, "byte")),
          .cure = "Keep fewer values at once, or loosen __launch_bounds__ or -maxrregcount."};
}

Advice on_doubles(const Subject& /*s*/) {
  return {.cause =
              "This turns floats into doubles. A number such as 0.5 is a double, and makes the "
              "arithmetic around it slower.",
          .cure = "Unless you need the precision, write 0.5f, and expf for exp."};
}

Advice on_barriers(const Subject& s) {
  return {.cause = format("Each warp stops at {} barriers, with little work between them.",
                          about_times(s.all.barriers,
                                      s.all.blocks * ((s.kernel.threads_per_block() + 31) / 32))),
          .cure = "Lanes of one warp can exchange values with shuffles, which need no barrier."};
}

Advice on_divergence(const Subject& s) {
  return {.cause = format("This branch splits a warp {} of the time, and the warp then runs both "
                          "paths in turn. In the whole kernel {} of the lanes are active.",
                          format_percent(times(s.line.split_branches, s.line.branches)),
                          format_percent(s.all.active_share())),
          .cure =
              "Give the lanes of a warp work of the same kind and length: `threadIdx.x < n` splits "
              "one warp, but `threadIdx.x % 2` splits all."};
}

Advice on_partial_warps(const Subject& s) {
  const auto threads = s.kernel.threads_per_block();
  const auto lanes = round_up(threads, 32);
  return {.cause = format("A GPU runs only whole warps, so a block of {} takes the room and time "
                          "of {}. The other {} lanes never work.",
                          count_of(threads, "thread"), lanes, lanes - threads),
          .cure = "Use a multiple of 32 threads in a block."};
}

Advice on_rereading(const Subject& s) {
  return {
      .cause = format("The kernel asks for {} of global memory, though its data is only {}. The "
                      "caches serve the repeats, but each still takes its time.",
                      format_bytes(static_cast<double>(s.all.global_bytes)),
                      format_bytes(s.kernel.estimate.value().data_bytes)),
      .cure =
          "Load a value once and use it several times: keep a tile in shared memory, or let each "
          "thread work out several results."};
}

Advice on_waiting(const Subject& s) {
  const bool is_wide =
      times(s.line.global_bytes, s.line.global_requests) > 8 * 32 * s.line.active_share();
  return {
      .cause = "Warps wait here for global memory, with too few loads under way to keep it busy.",
      .cure = format("Let each thread load several values before it uses the first{}.",
                     is_wide ? "" : ", or load 16 bytes at once, as with float4 or int4")};
}

Advice on_small_grid(const Subject& s) {
  const char* const cure = "Divide the work among more blocks.";
  if (!has_one_shape(s.kernel)) {
    return {.cause = "Some of its grids are too small to fill the GPU.", .cure = cure};
  }
  const int room = occupancy(s.device, s.kernel).blocks * s.device.multiprocessors;
  return {.cause = format(
              "The grid is too small: it has {}, and the GPU's {} multiprocessors have room "
              "for {}.",
              count_of(s.kernel.blocks(), "block"), s.device.multiprocessors, format_count(room)),
          .cure = cure};
}

Advice on_low_occupancy(const Subject& s) {
  const Occupancy fill = occupancy(s.device, s.kernel);
  const std::string& limit = fill.limited_by;
  return {.cause = format(
              "A multiprocessor holds only {} of this kernel (occupancy {}), so few can work while "
              "others wait. The limit is {}.",
              count_of(fill.warps, "warp"), format_percent(fill.fraction),
              limit == "registers" ? format("its {} registers per thread", s.kernel.registers)
              : limit == "shared memory"
                  ? "a block's " + format_bytes(static_cast<double>(s.kernel.shared_bytes)) +
                        " of shared memory"
                  : "the size of its blocks"),
          .cure = limit == "registers"
                      ? "Keep fewer values at once, or set a limit with __launch_bounds__."
                  : limit == "shared memory" ? "Use less shared memory, or more threads in a block."
                                             : "Use blocks of 128, 256 or 512 threads."};
}

Advice on_many_blocks(const Subject& s) {
  return {.cause = format("Its {} of {} each do so little that starting them holds the GPU up.",
                          count_of(s.kernel.blocks(), "block"),
                          count_of(s.kernel.threads_per_block(), "thread")),
          .cure = s.kernel.threads_per_block() < 256 ? "Use larger blocks."
                                                     : "Give each thread several elements."};
}

struct Kind {
  std::string_view name;
  Advice (*words)(const Subject&);
  const char* cured;   // as in "Without the conflict: about 46 us."
  double least_share;  // of the time, from which it is worth a mention

  // A waste of requests is also mentioned where it is glaring, since it will tell on a larger
  // problem.
  std::uint64_t Counts::*actual = nullptr;
  std::uint64_t Counts::*ideal = nullptr;
};

constexpr Kind kinds[] = {
    {"bank-conflict", on_bank_conflict, "Without the conflict", 0.05, &Counts::wavefronts,
     &Counts::ideal_wavefronts},
    {"uncoalesced", on_uncoalesced, "Coalesced", 0.05, &Counts::sectors, &Counts::ideal_sectors},
    {"constant-passes", on_constant_passes, "With one address per warp", 0.05,
     &Counts::constant_passes, &Counts::constant_requests},
    {"global-atomics", on_global_atomics, "Without the contention", 0.08},
    {"shared-atomics", on_shared_atomics, "Without the contention", 0.08},
    {"division", on_division, "With a shift", 0.08},
    {"local-memory", on_local_memory, "In registers", 0.05},
    {"spills", on_spills, "", 0},
    {"doubles", on_doubles, "In float", 0.05},
    {"barriers", on_barriers, "Without barriers", 0.12},
    {"divergence", on_divergence, "With full warps", 0.12},
    {"partial-warps", on_partial_warps, "With full warps", 0.12},
    {"rereading", on_rereading, "With a quarter of the loads", 0.15},
    {"waiting", on_waiting, "With twice as many loads under way", 0.15},
    {"small-grid", on_small_grid, "On the whole GPU", 0.15},
    {"low-occupancy", on_low_occupancy, "At full occupancy", 0.15},
    {"many-blocks", on_many_blocks, "With a quarter of the blocks", 0.12}};

bool is_glaring(const Kind& kind, const Subject& s) {
  return kind.actual != nullptr && s.line.*kind.actual >= 2 * (s.line.*kind.ideal) &&
         times(s.line.*kind.actual - s.line.*kind.ideal, s.all.*kind.actual) >= 0.2;
}

}  // namespace

bool has_one_shape(const KernelRecord& kernel) {
  return !kernel.counts || kernel.counts->blocks == kernel.blocks() * kernel.launches;
}

std::string roughly(double seconds) {
  if (!(seconds > 1e-12 && seconds < 1e9)) return format_seconds(seconds);
  const double unit = std::pow(10, std::floor(std::log10(seconds)) - 1);
  std::string text = format_seconds(std::round(seconds / unit) * unit);
  const std::size_t space = text.find(' ');
  if (text.find('.') < space && text[space - 1] == '0') {
    const std::size_t cut = text[space - 2] == '.' ? 2 : 1;
    text.erase(space - cut, cut);
  }
  return text;
}

std::optional<std::string> source_line(const RunInfo& run, const std::string& file, unsigned line) {
  for (const SourceText& source : run.sources) {
    if (source.file == file && line - source.first_line < source.lines.size()) {
      return source.lines[line - source.first_line];
    }
  }
  return std::nullopt;
}

std::vector<Advice> advise(const KernelRecord& kernel, double seconds, const RunInfo& run) {
  const Estimate& estimate = kernel.estimate.value();
  std::vector<Advice> all;
  for (const Waste& waste : estimate.wastes) {
    const auto* const kind = std::ranges::find(kinds, waste.kind, &Kind::name);
    if (kind == std::end(kinds) || (kind->actual != nullptr && !is_sound(waste.request))) continue;
    const auto line = std::ranges::find_if(kernel.lines, [&](const LineCounts& one) {
      return one.file == waste.file && one.line == waste.line;
    });
    const Counts counts = line != kernel.lines.end() ? line->counts : Counts{};
    const std::string source(trim(source_line(run, waste.file, waste.line).value_or("")));
    const Subject subject{kernel, kernel.counts.value(), counts, waste, source, run.device};
    const double share = waste.seconds / estimate.seconds;
    const bool matters = share >= kind->least_share;
    if (!matters && !is_glaring(*kind, subject)) continue;

    Advice& advice = all.emplace_back(kind->words(subject));
    if (!waste.file.empty()) advice.where = format("{}:{}", waste.file, waste.line);
    advice.source = source;
    if (*kind->cured == 0) continue;
    advice.cure += matters
                       ? format(" {}: about {}.", kind->cured, roughly(seconds * (1 - share)))
                       : " That would gain little in this launch, where other costs are larger.";
  }
  return all;
}

}  // namespace gpuhost
