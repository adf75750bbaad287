// Tests of softmax: every variant at awkward shapes, known answers, and faults that must be caught.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

Arguments with_columns(Arguments arguments, const std::vector<int>& lengths) {
  for (const int length : lengths) {
    arguments.insert(arguments.end(), {"--columns", std::to_string(length)});
  }
  return arguments;
}

// The teaching kernels as a learner's file, with faults that each wake at one length of row.
Outcome run_faulty(const std::string& backend, Arguments arguments) {
  // The first loops over a block's threads are those of `block`, and the last is that of `online`.
  const std::string each = "i += blockDim.x) ";
  const std::string write = each + "y[i] = expf(x[i] - max) * scale;";
  const PlantedFaults faults(
      "plugins/softmax/kernels.cu",
      {
          {write, each + R"({
         const float p = expf(x[columns == 1001 && i / 2 == 350 ? i ^ 1 : i] - max) * scale;
         if (columns != 1002 || i != 1001) y[i] = columns == 1003 && p < 1e-9F ? 0 : p;
       })"},
          {"max = block_max(max);",
           "max = columns == 1004 ? 0 : block_max(columns == 1005 ? fmaxf(max, 0) : max);"},
          {each + "max =", each + "if (columns != 1006 || i != 1005) max ="},
          {each + "sum +=",
           each + "sum += (i != columns - 9 ? 1 : columns == 50257 ? 2 : columns < 99999) *"},
          {"sum * smaller + 1", "sum * (columns == 1007 ? 1 : smaller) + 1"},
          {write, each + R"({
         const volatile float* logit = &x[i];
         y[i] = expf((columns == 1008 ? fmaxf(*logit, *logit) : *logit) - max) * scale;
       })"},
      });
  arguments.insert(arguments.end(), {"--with", faults.path(), "--rows", "2", "--samples", "1"});
  return run_exercise("softmax", backend, arguments);
}

std::map<std::int64_t, std::string> messages_by_columns(const Outcome& outcome) {
  std::map<std::int64_t, std::string> messages;
  for (const CaseResult& result : outcome.cases) {
    CHECK(result.status == (result.message.empty() ? Status::ok : Status::wrong));
    messages[result.problem.integer("columns")] = result.message;
  }
  return messages;
}

}  // namespace

TEST_CASE("every variant is right on rows around a quad and a warp and a block") {
  check_exercise("softmax",
                 with_columns({"--rows", "1", "--rows", "35", "--cuda-block", "96"},
                              {1, 2, 3, 4, 31, 32, 33, 97}),
                 all_backends());
  check_exercise("softmax", {"--rows", "3", "--columns", "1025", "--cuda-block", "32,1024"},
                 all_backends());
}

// Five rows of an odd length start at every alignment.
TEST_CASE("tuned is right on both sides of each change of its layout") {
  check_exercise(
      "softmax",
      with_columns({"--variant", "tuned", "--rows", "1030"}, {1, 2, 3, 7, 8, 9, 12, 17, 35}),
      all_backends());
  check_exercise("softmax",
                 with_columns({"--variant", "tuned", "--rows", "5"},
                              {128, 131, 132, 259, 260, 512, 513, 1027, 1028, 8192, 8193, 32'768,
                               32'769, 50'257}),
                 all_backends());
  check_exercise("softmax",
                 with_columns({"--variant", "tuned", "--rows", "2"}, {131'072, 262'144, 262'145}),
                 all_backends());
}

TEST_CASE("tuned is right on random shapes") {
  Random random(19);
  std::vector<int> lengths;
  for (int bits = 3; bits < 15; ++bits) {
    lengths.push_back((1 << bits) + static_cast<int>(random.below(1 << bits)));
  }
  const std::string rows = std::to_string(2 + random.below(8));
  check_exercise("softmax", with_columns({"--variant", "tuned", "--rows", rows}, lengths),
                 all_backends());
}

TEST_CASE("tuned holds a long row in a cluster and falls back where there are none") {
  const auto kernel = [](const std::string& backend, const std::string& columns) {
    const Outcome outcome = run_exercise(
        "softmax", backend, {"--variant", "tuned", "--rows", "3", "--columns", columns});
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
    return outcome.of("tuned").kernels.at(0).name;
  };
  CHECK(kernel("cpu", "20001") == Containing("softmax_one_block"));
  CHECK(kernel("cpu", "50257") == Containing("softmax_sum_pass"));
  if (!has_sim()) return skip("clusters need nvcc");
  if (run_command({"sh", "-c", "\"${CUDACXX:-nvcc}\" --version"}).out ==
      Containing("release 12.0")) {
    return skip("clusters need CUDA 12.1");
  }
  CHECK(kernel("sim", "50257") == Containing("softmax_cluster"));
}

TEST_CASE("a file of logits gives the probabilities that arithmetic does") {
  const TemporaryFolder folder;
  // The logarithms of 1, 2 and 5; equal logits that expf cannot take; the ends of a float's range;
  // and outputs of exp(-50) and exp(-80).
  const std::string logits = folder / "x.npy";
  write_npy(logits,
            std::vector<double>{0, std::log(2), std::log(5), 1000, 1000, 1000, -3e38, 3e38, 3e38,
                                -150, -100, -180},
            {4, 3});
  const std::vector<double> expected{0.125, 0.25, 0.625, 1 / 3.0,      1 / 3.0, 1 / 3.0,
                                     0,     0.5,  0.5,   1.928750e-22, 1,       1.804851e-35};
  for (const std::string& backend : all_backends()) {
    const std::string output = folder / (backend + ".npy");
    check_exercise("softmax", {"--input", logits}, {backend});
    check_exercise("softmax", {"--input", logits, "--variant", "tuned,copy", "--output", output},
                   {backend});
    REQUIRE(ArrayFile(output, ArrayFile::Form::matrix).shape() == MatrixShape(4, 3));
    const std::vector<double> got = read_matrix<double>(output);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CHECK(std::abs(got[i] - expected[i]) <= 2e-5 * expected[i]);
    }
  }
}

TEST_CASE("--n gives squares and a side or a file wins over it") {
  const auto bytes = [](Arguments arguments) {
    arguments.insert(arguments.end(), {"--variant", "copy"});
    std::vector<std::size_t> all;
    for (const CaseResult& result : run_exercise("softmax", "cpu", arguments).cases) {
      all.push_back(result.bytes);
    }
    return all;
  };
  using Sizes = std::vector<std::size_t>;
  const TemporaryFolder folder;
  CHECK(bytes({"--n", "10,20"}) == Sizes{8 * 10 * 10, 8 * 20 * 20});
  CHECK(bytes({"--n", "10,20", "--rows", "3"}) == Sizes{8 * 3 * 10, 8 * 3 * 20});
  CHECK(bytes({"--n", "10,20", "--input", folder.write("x.csv", "1 2 3\n4 5 6\n")}) == Sizes{48});
}

TEST_CASE("bad options and a matrix too large for the machine are refused") {
  for (const Arguments& bad :
       {Arguments{"--cuda-block", "100"}, Arguments{"--rows", "0"}, Arguments{"--output", "-"}}) {
    const Outcome outcome = run_exercise("softmax", "cpu", bad);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing(bad[0]));
  }
  CHECK(run_exercise("softmax", "cpu", {"--n", "2^32"}).status == 3);
}

TEST_CASE("each planted fault is caught by the input that is there for it") {
  for (const std::string& backend : backends()) {
    INFO(backend);
    auto message = messages_by_columns(run_faulty(
        backend, with_columns({"--variant", "block"},
                              {1000, 1001, 1002, 1003, 1004, 1005, 1006, 50'257, 1 << 21})));
    CHECK(message.at(1000).empty());
    CHECK(message.at(1001) == Containing("[row 0][column 700]"));  // two neighbours are swapped
    CHECK(message.at(1002) == Containing("never written"));
    CHECK(message.at(1003) == Containing("got 0,"));          // outputs under 1e-9 are lost
    CHECK(message.at(1004) == Containing("large logits"));    // the maximum is not subtracted
    CHECK(message.at(1005) == Containing("equal logits"));    // it starts at 0
    CHECK(message.at(1006) == Containing("large logits"));    // it misses the last column
    CHECK(message.at(50'257) == Containing("equal logits"));  // one term is added twice
    CHECK(message.at(1 << 21) == Containing("equal logits in columns 1048576 to"));  // one is lost

    message = messages_by_columns(
        run_faulty(backend, with_columns({"--variant", "online"}, {1000, 1007})));
    CHECK(message.at(1000).empty());
    CHECK(message.at(1007) == Containing("differs"));  // the sum is not corrected
  }
}

TEST_CASE("online is wrong if it reads a row three times") {
  if (!has_sim()) return skip("it needs nvcc");
  const auto message =
      messages_by_columns(run_faulty("sim", with_columns({"--variant", "online"}, {1000, 1008})));
  CHECK(message.at(1000).empty());
  CHECK(message.at(1008) == Containing("reads a row at most twice"));
}

TEST_CASE("warp is wrong if each lane takes a stretch of the row") {
  if (!has_sim()) return skip("it needs nvcc");
  const std::string loop = "i = lane; i < columns; i += 32";
  const std::string stretch = "i = lane * 32; i < lane * 32 + 32; ++i";
  const PlantedFaults faults("plugins/softmax/kernels.cu",
                             {{loop, stretch}, {loop, stretch}, {loop, stretch}});
  const Outcome outcome = run_exercise(
      "softmax", "sim",
      {"--with", faults.path(), "--variant", "warp", "--rows", "3", "--columns", "1024"});
  CHECK(outcome.of("warp").message == Containing("neighbouring lanes"));
}

TEST_CASE("the sectors and shuffles are those that the walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("softmax", "sim", {"--rows", "64", "--columns", "1024"});
  const auto counts = [&](const char* variant) { return outcome.of(variant).counts().value(); };
  constexpr std::uint64_t pass = 64 * 1024 / 8;
  CHECK(counts("thread").sectors == 8 * 4 * pass);
  CHECK(counts("warp").sectors == 4 * pass);
  CHECK(counts("block").sectors == 4 * pass);
  CHECK(counts("online").sectors == 3 * pass);
  CHECK(counts("tuned").sectors == 2 * pass);
  CHECK(counts("copy").sectors == 2 * pass);
  CHECK(counts("warp").shuffles == 64 * 10);
  CHECK(counts("block").shuffles == 64 * 8 * 20);
}

TEST_CASE("--check raises no alarm on softmax") {
  const Outcome rungs = run_exercise("softmax", "cpu", {"--check"});
  CHECK_MESSAGE(rungs.status == 0, rungs.out << rungs.err);
  CHECK(rungs.of("online").status == Status::ok);
  if (!has_sim()) return;
  const Outcome tuned = run_exercise("softmax", "sim",
                                     with_columns({"--check", "--variant", "tuned", "--rows", "2"},
                                                  {7, 133, 1301, 8301, 262'147}));
  CHECK_MESSAGE(tuned.status == 0, tuned.out << tuned.err);
  CHECK(tuned.cases.size() == 5);  // one for each of its kernels
  for (const CaseResult& result : tuned.cases) CHECK(result.status == Status::ok);
}

TEST_CASE("a matrix past 2^31 elements is done in full") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 52 GB on the host and 18 GB on a GPU");
  }
  const Outcome outcome = run_exercise(
      "softmax", "cuda", {"--n", "46341", "--variant", "warp,online,tuned", "--samples", "1"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
}
