// Each kind of advice is given for the waste that it is about, and following it lowers the count.
#include <gpuhost/text.hpp>

#include "estimates.hpp"

namespace gpuhost::testing {
namespace {

using Figure = std::function<double(const KernelRecord&)>;

Figure counted(std::uint64_t Counts::*count) {
  return [=](const KernelRecord& kernel) { return kernel.counts.value().*count; };
}

Figure time_for(const char* part) {
  return [=](const KernelRecord& kernel) {
    const Parameters& limits = kernel.estimate.value().limits;
    return limits.has(part) ? limits.number(part) : 0;
  };
}

struct Lesson {
  std::string kernel;
  std::string cause;
  std::string cure;
  Figure figure;
  double falls_by;  // at least this factor
};

const Lesson lessons[] = {
    {"tile_columns", "32-way bank conflict", "rows of `tile` one element longer",
     counted(&Counts::wavefronts), 16},
    {"shared_stride", "4-way bank conflict", "as in s[threadIdx.x]", counted(&Counts::wavefronts),
     4},
    {"columns", "4,096 bytes apart", "threadIdx.x run along a row", counted(&Counts::sectors), 8},
    {"narrow_block", "only 2 lanes in a row", "wider in x", counted(&Counts::sectors), 4},
    {"fields", "32 bytes apart", "array of its own. Coalesced:", counted(&Counts::sectors), 4},
    {"scattered", "at irregular addresses", "Sort or group", counted(&Counts::sectors), 4},
    {"misaligned", "start inside a sector", "multiple of 32 bytes", counted(&Counts::sectors),
     1.25},
    {"table", "read 32 different addresses", "shared or global memory",
     counted(&Counts::constant_passes), 32},
    {"sum_by_threads", "All 1,048,576 atomics", "within each block first",
     counted(&Counts::global_atomics), 1024},
    {"sum_by_blocks", "All 32,768 atomics", "fewer blocks", counted(&Counts::global_atomics), 32},
    {"sum_in_shared", "up to 256 atomics of a block", "with shuffles first",
     counted(&Counts::shared_atomics), 32},
    {"divisions", "divides integers", "divisor a constant", counted(&Counts::instructions), 2},
    {"own_array", "is in local memory", "unroll", counted(&Counts::local_bytes), 100},
    {"crowded", "each thread spills", "loosen __launch_bounds__",
     [](const KernelRecord& kernel) { return kernel.spilled_bytes; }, 100},
    {"literals", "turns floats into doubles", "write 0.5f", time_for("double precision"), 100},
    {"neighbours", "stops at 32 barriers", "with shuffles", counted(&Counts::barriers), 100},
    {"two_ways", "splits a warp", "`threadIdx.x < n`", counted(&Counts::split_branches), 100},
    {"half_warps", "other 16 lanes never work", "multiple of 32 threads",
     counted(&Counts::instructions), 1.9},
    {"window", "though its data is only", "tile in shared memory", counted(&Counts::sectors), 30},
    {"one_load_at_a_time", "too few loads under way", "float4", counted(&Counts::global_requests),
     3},
    {"few_blocks", "it has 8 blocks", "more blocks", time_for("latency"), 10},
    {"greedy_blocks", "48.0 KiB of shared memory", "less shared memory", time_for("latency"), 3},
    {"one_warp_blocks", "the size of its blocks", "128, 256 or 512", time_for("latency"), 1.5},
    {"tiny_blocks", "starting them holds", "larger blocks", counted(&Counts::blocks), 8}};

// What the terminal says of one kernel, up to the table of its lines, without line breaks.
std::string advice_on(const std::string& kernel, const std::string& text) {
  const std::size_t start = text.find("\n" + kernel + ": ");
  REQUIRE(start != std::string::npos);
  return in_one_line(text.substr(start, text.find("Each line's counts", start) - start));
}

TEST_CASE("following each kind of advice lowers its count, and the advice is not given again") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const Outcome outcome = run_whole(
      "sim", {program("advised.cu"), "--explain", "--verbose", "--report", folder / "r.html"});
  REQUIRE(outcome.out == "cudaSuccess\n");
  for (const Lesson& lesson : lessons) {
    INFO(lesson.kernel);
    const KernelRecord& before = kernel_named(outcome, lesson.kernel + "<false>");
    const KernelRecord& after = kernel_named(outcome, lesson.kernel + "<true>");
    const std::string advice = advice_on(before.name, outcome.err);
    CHECK(advice == Containing(lesson.cause));
    CHECK(advice == Containing(lesson.cure));
    CHECK(advice_on(after.name, outcome.err) != Containing(lesson.cure));
    CHECK(lesson.figure(before) > 0);
    CHECK(lesson.figure(before) >= lesson.falls_by * lesson.figure(after));
    CHECK(after.seconds < before.seconds);
  }

  CHECK(advice_on("half_warps<false>", outcome.err) != Containing("splits a warp"));
  CHECK(advice_on("one_warp_blocks<false>", outcome.err) != Containing("do so little"));

  // Worked out by hand: 32,768 warps store with one wavefront each, and load with 32.
  const KernelRecord& tile = kernel_named(outcome, "tile_columns<false>");
  const Waste& conflict = tile.estimate.value().wastes.at(0);
  const auto line = std::ranges::find(tile.lines, conflict.line, &LineCounts::line);
  REQUIRE(line != tile.lines.end());
  CHECK(line->counts.wavefronts == 32 * 32768);
  CHECK(line->counts.ideal_wavefronts == 32768);
  CHECK(tile.counts.value().wavefronts == 33 * 32768);
  CHECK(tile.bound == "shared memory");
  CHECK(tile.estimate.value().data_bytes == doctest::Approx(8 << 20).epsilon(0.02));
  CHECK(advice_on(tile.name, outcome.err) ==
        Containing("advised.cu:" + std::to_string(conflict.line) +
                   " out[at] = tile[threadIdx.x][threadIdx.y];"));

  // It follows kernels that have used the same data, so DRAM's time would be no floor for it.
  CHECK(advice_on("literals<true>", outcome.err) == Containing("its data stays in the L2 cache"));

  const std::string html = read_file(folder / "r.html", 1 << 24);
  CHECK(html == Containing("// &lt;b&gt;&amp;"));
  CHECK(html != Containing("// <b>"));
  CHECK(html == Containing("One request takes 32 wavefronts"));
  CHECK(html == Containing("Roofline"));
}

}  // namespace
}  // namespace gpuhost::testing
