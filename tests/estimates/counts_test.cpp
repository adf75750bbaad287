// The simulator's counts: against Nsight Compute's, from run to run, and of very large launches.
#include <sched.h>

#include <map>

#include "estimates.hpp"

namespace gpuhost::testing {
namespace {

// The cells of measured.csv, by variant.
std::map<std::string, std::vector<std::string>> measured() {
  std::map<std::string, std::vector<std::string>> rows;
  const std::string text = read_file(source_folder() + "/tests/estimates/measured.csv", 1 << 20);
  for (const auto& line : split(trim(text), '\n')) {
    std::vector<std::string> cells;
    for (const auto& cell : split(line, ',')) cells.emplace_back(cell);
    rows[cells.at(0)] = cells;
  }
  return rows;
}

// share/scripts/bench-estimates runs all of them. These are quick, and of different kinds.
TEST_CASE("sectors and wavefronts are those that ncu counted") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome =
      run_exercise("benchmark_kernels", "sim",
                   {"--variant",
                    "copy-misaligned,particles-staged,gather-random,reduce-interleaved,histogram-"
                    "shared,matmul-registers,lookup-shared,bitonic-pairs"});
  REQUIRE(outcome.status == 0);
  const auto rows = measured();
  for (const CaseResult& result : outcome.cases) {
    INFO(result.variant);
    const Counts counts = result.counts().value();
    const std::vector<std::string>& row = rows.at(result.variant);
    CHECK(counts.sectors == std::stoull(row.at(2)));
    CHECK(counts.ideal_sectors == std::stoull(row.at(3)));
    CHECK(counts.wavefronts == std::stoull(row.at(4)));
    CHECK(counts.ideal_wavefronts == std::stoull(row.at(5)));
  }
}

TEST_CASE("the same run gives the same counts and estimates, on one core as on all") {
  if (!has_sim() || !has_command("taskset")) return skip("it needs nvcc and taskset");
  const Arguments options{"--plugin", "dot",       "--backend", "sim", "--n",
                          "300001",   "--explain", "--csv",     "-"};
  Arguments on_one_core{"taskset", "--cpu-list", std::to_string(sched_getcpu()), executable()};
  on_one_core.insert(on_one_core.end(), options.begin(), options.end());
  const auto figures = [](const std::string& csv) {
    std::map<std::string, std::string> columns;
    const auto lines = split(trim(csv), '\n');
    const auto names = split(lines.at(0), ',');
    for (const auto& line : lines) {
      const auto cells = split(line, ',');
      if (line.find(",ok,") == std::string::npos || line.find(",H100,") == std::string::npos) {
        continue;
      }
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (!names[i].starts_with("count_") && !names[i].starts_with("median")) continue;
        columns[std::string(names[i])] += std::string(cells.at(i)) + " ";
      }
    }
    return columns;
  };
  const auto first = figures(run_gpuhost(options).out);
  CHECK(first.at("count_global_atomics") == Containing("300001 "));
  CHECK(first.size() == detail::count_fields().size() + 1);
  CHECK(first == figures(run_command(on_one_core).out));
}

TEST_CASE("a very large launch is counted on a sample and says so, though all its blocks run") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_whole("sim", {program("large.cu"), "--explain"});
  REQUIRE(outcome.out == Containing("16384 blocks, "));
  const KernelRecord& busy = kernel_named(outcome, "busy");
  CHECK(busy.counted_share < 0.8);
  CHECK(in_one_line(outcome.err) == Containing("of its blocks were counted"));
  // The second launch has other arguments, so it does not take the counts of the first.
  CHECK(busy.counts.value().flops == 8192ULL * 32 * 80'001);
  CHECK(busy.counts.value().most_at_global_address == 8192);

  // Nor does the last, whose blocks have as many threads in another shape. Each is thread 0 in x.
  CHECK(outcome.cases.at(0).kernels.back().counts.value().global_atomics == 8192 * 32);

  const KernelRecord& uneven = kernel_named(outcome, "busy_in_block_0");
  CHECK(uneven.counted_share == 1);
  CHECK(uneven.counts.value().flops == 32 << 20);

  // The program's own events read the estimate, and not the seconds that the simulator took.
  const double milliseconds = std::stod(outcome.out.substr(outcome.out.find(',') + 1));
  CHECK(milliseconds > 0.9e3 * busy.seconds);
  CHECK(milliseconds < 100);
}

TEST_CASE("beside a GPU's measured times, the counts are the simulator's") {
  if (!has_gpu()) return skip("it needs a GPU");
  const Outcome outcome = run_exercise("dot", "cuda", {"--n", "65536", "--explain"});
  const CaseResult& result = outcome.of("global-atomic");
  CHECK(!result.estimated);
  CHECK(result.seconds.samples.size() > 1);
  CHECK(result.counts().value().most_at_global_address == 65536);
  CHECK(in_one_line(outcome.out) == Containing("Each kernel's time is measured."));

  const Outcome whole = run_whole("cuda", {program("advised.cu"), "--explain"});
  CHECK(kernel_named(whole, "tile_columns<false>").counts.value().wavefronts == 33 * 32768);
}

}  // namespace
}  // namespace gpuhost::testing
