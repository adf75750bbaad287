// Runs the scan through gpuhost: its variants, its files, and kernels with planted faults.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <cstdlib>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("every scan is right at lengths around a load and a tile and a level of totals") {
  check_exercise("scan",
                 {"--n", "1:5:1", "--n", "32,33,64,65,127,128,129,1025,4097", "--n", "16385",
                  "--cuda-block", "32,96,1024"},
                 all_backends());
}

TEST_CASE("every scan is right at random lengths and block sizes") {
  Random random(2024);
  for (int trial = 0; trial < 4; ++trial) {
    check_exercise("scan",
                   {"--n", std::to_string(1 + random.below(50'000)), "--cuda-block",
                    std::to_string(32 * (1 + random.below(32))), "--seed", std::to_string(trial)},
                   all_backends());
  }
}

TEST_CASE("the tuned scan is right at each length of a last load and past one look-back") {
  check_exercise("scan", {"--variant", "tuned", "--n", "16383:16388:1", "--n", "32768,600003"},
                 all_backends());
}

TEST_CASE("a vector of more than 2^31 elements is scanned") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 18 GB on the host and 27 GB on a GPU");
  }
  check_exercise(
      "scan",
      {"--n", "2147500035", "--variant", "hillis-steele,blelloch,shuffle,look-back,tuned,cub"},
      {"cuda"});
}

TEST_CASE("a scan that the machine or a rung cannot do is refused or skipped with the reason") {
  CHECK(run_exercise("scan", "cpu", {"--n", "2^35"}).status == 3);
  CHECK(run_exercise("scan", "cpu", {"--cuda-block", "100"}).status == 2);
  const Outcome outcome = run_exercise("scan", "cpu", {"--n", "9", "--cuda-block", "96"});
  CHECK(outcome.of("blelloch").message == Containing("power of two"));
  CHECK(outcome.of("shuffle").status == Status::ok);
}

TEST_CASE("the sums of a file's vector are inclusive and wrap and come back in another file") {
  const TemporaryFolder folder;
  write_npy(folder / "in.npy", std::vector<unsigned>{3, 0, 4, 0xffffffff, 10});
  // This variant's last run is its cross-check, and a copy runs after it.
  check_exercise("scan", {"--input", folder / "in.npy", "--output", folder / "out.npy", "--variant",
                          "tuned,copy"});
  CHECK(read_vector<unsigned>(folder / "out.npy") == std::vector<unsigned>{3, 3, 7, 6, 16});
  CHECK(run_exercise("scan", "cpu", {"--input", folder.write("in.txt", "1\n-2\n")}).status == 2);
}

TEST_CASE("--check raises no alarm on scan") {
  const Outcome outcome = run_exercise("scan", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(outcome.of("tuned").status == Status::ok);
}

TEST_CASE("the counts of scan are those that its walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome block = run_exercise("scan", "sim", {"--n", "512"});
  CHECK(block.of("hillis-steele").counts().value().barriers == 16 * 9);
  CHECK(block.of("blelloch").counts().value().barriers == 16 * 21);
  CHECK(block.of("shuffle").counts().value().barriers == 16 * 2);
  CHECK(block.of("hillis-steele").counts().value().wavefronts == 16 * (9 + 5) + 15 + 14 + 12 + 8);

  const Outcome grid = run_exercise("scan", "sim", {"--n", "2^20", "--variant", "shuffle,tuned"});
  const auto trips = [&](const char* variant) {
    return static_cast<double>(grid.of(variant).counts().value().sectors) / 131'072;
  };
  CHECK(trips("shuffle") == doctest::Approx(4).epsilon(0.03));
  CHECK(trips("tuned") >= 2);
  CHECK(trips("tuned") < 3);  // how often a tile polls depends on the host's threads
}

TEST_CASE("a scan that drops or misplaces one element or skips its lesson is wrong") {
  // In order: an element is dropped; two are swapped; the last sum is not stored; one tile ignores
  // those before it. The last two faults leave the sums right, and are there only for 700 elements.
  const PlantedFaults faults(
      "plugins/scan/kernels.cu",
      {{"sum = i < n ? in[i] : 0", "sum = i < n && (i != n / 2 || n == 700) ? in[i] : 0"},
       {"low < n ? in[low] : 0", "low < n ? in[low < 2 && n != 700 ? 1 - low : low] : 0"},
       {"store_four(out, first, n, four)", "store_four(out, first, n - (n != 700), four)"},
       {"add_to_each(four, before_tile)", "add_to_each(four, tile == 40 ? 0 : before_tile)"},
       {"if (i < n) out[i] = sum;",
        "if (n == 700) sum = __shfl_sync(all_lanes, sum, t % 32); if (i < n) out[i] = sum;"},
       {"if (last < tile) node(last) += node(last - half);",
        "if (last < tile) node(last) += node(last - half);"
        "if (n == 700) { __syncthreads(); const unsigned same = node(t); __syncthreads(); "
        "node(t) = same; }"}});
  const std::string backend = has_sim() ? "sim" : "cpu";
  const Outcome outcome = run_exercise("scan", backend,
                                       {"--with", faults.path(), "--n", "2,700,100003", "--variant",
                                        "hillis-steele,blelloch,shuffle,look-back"});
  REQUIRE_MESSAGE(outcome.cases.size() == 12, outcome.err);
  for (const CaseResult& result : outcome.cases) {
    const auto n = result.problem.integer("n");
    const std::string& variant = result.variant;
    INFO(variant << " at " << n);
    if (n == 700 && backend == "sim" && variant == "hillis-steele") {
      CHECK(result.message == Containing("without shuffles"));
    } else if (n == 700 && backend == "sim" && variant == "blelloch") {
      CHECK(result.message == Containing("at most 32 shared requests a warp"));
    } else if (n == 700 || (n == 2 && variant == "look-back")) {
      CHECK(result.status == Status::ok);
    } else if (variant == "shuffle") {
      // With several tiles, the second pass adds to the poison that was left in that element.
      CHECK(result.message == Containing(n == 2 ? "never written at [1]" : "first at [100002]"));
    } else {
      CHECK(result.message == Containing("'out' differs first at"));
    }
  }
}
