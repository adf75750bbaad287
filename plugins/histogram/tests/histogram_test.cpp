// Runs the histogram through gpuhost: its variants, its files, and kernels with planted faults.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("every histogram is right at lengths around a load and a block") {
  check_exercise(
      "histogram",
      {"--n", "1,7,8,15,16,17,1025,32771", "--type", "u8,u16", "--cuda-block", "33,1024"},
      all_backends());
}

TEST_CASE("every histogram is right for any number of bins and for one value") {
  check_exercise("histogram",
                 {"--n", "9001", "--type", "u8,u16", "--bins", "1,3,257,4096,4097,8192",
                  "--pattern", "uniform,one-value"},
                 all_backends());
}

TEST_CASE("every histogram is right for random lengths and bins and launches") {
  Random random(2024);
  const auto up_to = [&](unsigned most) { return std::to_string(1 + random.below(most)); };
  for (int trial = 0; trial < 3; ++trial) {
    check_exercise("histogram",
                   {"--n", up_to(50'000), "--type", "u8,u16", "--bins", up_to(1000), "--cuda-block",
                    up_to(1024), "--per-thread", up_to(40), "--seed", std::to_string(trial)},
                   all_backends());
  }
}

TEST_CASE("the tuned histogram is right where its threads go round their loop again") {
  if (!has_sim()) return skip("it needs nvcc");
  check_exercise("histogram", {"--variant", "tuned", "--n", "8700003", "--type", "u8,u16"},
                 {has_gpu() ? "cuda" : "sim"});
}

TEST_CASE("more than 2^32 values are counted unless one bin would get them all") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 13 GB on the host and 5 GB on a GPU");
  }
  check_exercise("histogram", {"--n", "4294967331", "--variant", "coarsened,tuned,cub"}, {"cuda"});
  const Outcome full = run_exercise("histogram", "cuda", {"--n", "2^32", "--pattern", "one-value"});
  CHECK(full.status == 2);
  CHECK(full.err == Containing("one bin would hold 4,294,967,296 values"));
}

TEST_CASE("too many values or bins are refused before anything is counted") {
  CHECK(run_exercise("histogram", "cpu", {"--n", "2^40"}).status == 3);
  CHECK(run_exercise("histogram", "cpu", {"--bins", "8193"}).status == 2);
}

TEST_CASE("a file's values fall into even bins whose counts come back in another file") {
  const TemporaryFolder folder;
  // A third of 65,536 is 21,845.3, and two thirds are 43,690.7.
  write_npy(folder / "in.npy", std::vector<std::uint16_t>{0, 21845, 21846, 43690, 43691, 65535, 9});
  const Arguments files{"--input", folder / "in.npy", "--output", folder / "out.npy"};
  Arguments wide = files;
  wide.insert(wide.end(), {"--type", "u16", "--bins", "3"});
  check_exercise("histogram", wide, all_backends());
  CHECK(read_vector<unsigned>(folder / "out.npy") == std::vector<unsigned>{3, 2, 2});

  const Outcome as_bytes = run_exercise("histogram", "cpu", files);
  CHECK(as_bytes.status == 2);
  CHECK(as_bytes.err == Containing("21845"));
}

TEST_CASE("--check raises no alarm on histogram") {
  const Outcome outcome = run_exercise("histogram", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(outcome.of(has_sim() ? "tuned" : "coarsened").status == Status::ok);
}

TEST_CASE("the counts of histogram are those that its walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("histogram", "sim", {"--n", "2^16", "--per-thread", "16"});
  const auto counts = [&](const char* variant) { return outcome.of(variant).counts().value(); };
  CHECK(counts("global-atomic").global_atomics == 65'536);
  CHECK(counts("shared-bins").global_atomics == doctest::Approx(64 * 256 * 0.982).epsilon(0.005));
  CHECK(counts("coarsened").global_atomics == 4 * 256);
  CHECK(counts("coarsened").wavefronts > 3 * 2048);
  CHECK(counts("tuned").wavefronts == 2048 + 2 * (256 + 256));
}

TEST_CASE("a histogram that drops or misplaces one value or skips its lesson is wrong") {
  // In order: the last value is dropped; the second is counted in place of the first; and for 3,000
  // values, each goes straight to global memory, which gives the right counts.
  const PlantedFaults faults(
      "plugins/histogram/kernels.cu",
      {{"if (i < values.n) atomicAdd(&counts", "if (i + 1 < values.n) atomicAdd(&counts"},
       {"atomicAdd(&own[values.bin_at(i)], 1);",
        "atomicAdd(&own[values.bin_at(i == 0 && values.n != 3000 ? 1 : i)], 1);"},
       {"    atomicAdd(&own[values.bin_at(i)], 1);",
        "atomicAdd((values.n == 3000 ? counts : own) + values.bin_at(i), 1);"}});
  const std::string backend = has_sim() ? "sim" : "cpu";
  const Outcome outcome =
      run_exercise("histogram", backend,
                   {"--with", faults.path(), "--n", "2,3000,200003", "--pattern",
                    "uniform,one-value", "--variant", "global-atomic,shared-bins,coarsened"});
  REQUIRE_MESSAGE(outcome.cases.size() == 18, outcome.err);
  for (const CaseResult& result : outcome.cases) {
    const auto n = result.problem.integer("n");
    INFO(result.variant << " at " << result.problem.to_string());
    if (result.variant == "global-atomic") {
      CHECK(result.message == Containing("1 of 256 differs"));
    } else if (result.variant == "shared-bins" && n != 3000) {
      CHECK(result.message == Containing("2 of 256 differ"));
    } else if (result.variant == "coarsened" && n == 3000 && backend == "sim") {
      CHECK(result.message == Containing("'uses shared atomics' and 'at most one global atomic"));
    } else {
      CHECK(result.status == Status::ok);
    }
  }
}
