// Runs the convolution through gpuhost: its variants, its files, and kernels with planted faults.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <cstdlib>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("every convolution is right at sides around a tile") {
  check_exercise("convolution", {"--rows", "1,8,33", "--columns", "1,4,33,129,132"},
                 all_backends());
}

TEST_CASE("every convolution is right at every radius") {
  check_exercise("convolution", {"--radius", "0:5:1", "--rows", "27", "--columns", "3,49,136"},
                 all_backends());
}

TEST_CASE("the tuned convolution is right at random sides") {
  Random random(19);
  Arguments arguments = {"--variant", "tuned", "--radius", "1:3:1", "--samples", "1"};
  for (const unsigned most : {8, 40, 100, 300}) {
    arguments.insert(arguments.end(), {"--rows", std::to_string(1 + random.below(most))});
    arguments.insert(arguments.end(), {"--columns", std::to_string(1 + random.below(2 * most))});
  }
  check_exercise("convolution", arguments);
}

TEST_CASE("an image with more than 65535 rows of tiles is filtered") {
  if (!has_gpu()) return skip("so many blocks are slow without a GPU");
  check_exercise("convolution", {"--rows", "2097185", "--columns", "49,64"}, {"cuda"});
}

TEST_CASE("an image of more than 2^31 pixels is filtered") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 43 GB on the host and 26 GB on a GPU");
  }
  check_exercise("convolution", {"--n", "46348,46349"}, {"cuda"});
}

TEST_CASE("one bright pixel comes back as the filter turned by half a turn") {
  const TemporaryFolder folder;
  write_npy(folder / "in.npy", std::vector<float>{0, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0, 0}, {3, 4});
  const std::string filter = folder.write("filter.txt", "2 4 6\n8 10 12\n14 16 18\n");
  check_exercise("convolution", {"--input", folder / "in.npy", "--filter", filter, "--output",
                                 folder / "out.npy"});
  const ArrayFile result(folder / "out.npy", ArrayFile::Form::matrix);
  CHECK(result.shape() == MatrixShape{3, 4});
  CHECK(result.read<float>() == std::vector<float>{9, 8, 7, 0, 6, 5, 4, 0, 3, 2, 1, 0});
}

TEST_CASE("sums that cancel to almost nothing pass") {
  const TemporaryFolder folder;
  std::vector<float> ramp(40 * 50);
  for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = 0.1F * static_cast<float>(i);
  write_npy(folder / "in.npy", ramp, {40, 50});
  const std::string laplacian = folder.write("filter.txt", "0 0.3 0\n0.3 -1.2 0.3\n0 0.3 0\n");
  check_exercise("convolution", {"--input", folder / "in.npy", "--filter", laplacian},
                 all_backends());
}

TEST_CASE("filters that cannot be used are refused with the reason") {
  const TemporaryFolder folder;
  const auto refusal = [](const Arguments& arguments) {
    const Outcome outcome = run_exercise("convolution", "cpu", arguments);
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK(refusal({"--radius", "6"}) == Containing("--radius"));
  CHECK(refusal({"--filter", folder.write("even.txt", "1 2\n3 4\n")}) == Containing("is 2 x 2"));
  CHECK(refusal({"--filter", folder.write("row.txt", "1 2 3\n")}) == Containing("is 1 x 3"));
  CHECK(refusal({"--filter", folder.write("huge.txt", "1e38\n")}) == Containing("scale the"));
}

TEST_CASE("--check raises no alarm on convolution") {
  const Outcome outcome = run_exercise("convolution", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(outcome.of("tuned").status == Status::ok);
}

TEST_CASE("the counts of convolution are those that its walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("convolution", "sim", {"--n", "512"});
  const auto counts = [&](const char* variant) { return outcome.of(variant).counts().value(); };
  const unsigned warps = 512 * 512 / 32;
  const unsigned above_or_below = 2 * (1 + 2) * 5 * 512 / 32;  // requests that no lane makes
  CHECK(counts("naive").global_requests == warps * (25 + 25 + 1) - above_or_below);
  CHECK(counts("constant").global_requests == warps * (25 + 1) - above_or_below);
  CHECK(counts("constant").constant_passes == warps * 25);
  CHECK(counts("naive").sectors - counts("constant").sectors == warps * 25);
  CHECK(counts("tiled").wavefronts == 256 * (41 + 32 * 25));
}

TEST_CASE("faults that are planted in a convolution are caught") {
  // At the last pixel, `naive` drops the centre's product and `tiled` takes its left neighbour.
  const PlantedFaults faults(
      "plugins/convolution/kernels.cu",
      {{"sum += filter[",
        "if (i != radius || j != radius || row + 1 < rows || column + 1 < columns) sum += filter["},
       // With 64 rows `tiled` is right, but leaves its tile unused.
       {"tile[y + i][x + j]",
        "(rows == 64 ? pixel_or_zero(in, rows, columns, top + y + i - radius, left + x + j - "
        "radius)"
        ": tile[y + i][x + j - (i == radius && j == radius && top + y + 1 == rows && "
        "left + x + 1 == columns)])"},
       // The barrier is missing where there are 19 rows, as in one of the check cases.
       {"__syncthreads();", "if (rows != 19) __syncthreads();"},
       // `constant` gets the right weights, but from global memory.
       {"__constant__ float", "__device__ float"}});
  const std::string backend = has_sim() ? "sim" : "cpu";
  const auto run = [&](Arguments arguments) {
    arguments.insert(arguments.end(), {"--with", faults.path(), "--samples", "1"});
    const Outcome outcome = run_exercise("convolution", backend, arguments);
    REQUIRE_MESSAGE(outcome.cases.size() >= 3, outcome.err);
    for (const CaseResult& result : outcome.cases) {
      if (result.variant != "constant") {
        CHECK(result.status == Status::wrong);
        CHECK(result.message == Containing("; 1 of "));
      } else if (backend == "sim") {
        CHECK(result.message == Containing("reads constant memory"));
      }
    }
  };
  run({"--n", "2,33,150", "--radius", "1,5"});

  // The faults also show in real numbers, beside a pixel that would swamp a common tolerance.
  const TemporaryFolder folder;
  std::vector<float> image = Random(1).floats(20 * 30);
  image[0] = 1e12F;
  write_npy(folder / "in.npy", image, {20, 30});
  run({"--input", folder / "in.npy"});

  if (backend == "sim") {
    const Outcome unused = run_exercise(
        "convolution", backend, {"--with", faults.path(), "--n", "64", "--variant", "tiled"});
    CHECK(unused.of("tiled").message == Containing("at most 200 global requests a block"));
  }

  const Outcome checked = run_exercise("convolution", backend,
                                       {"--with", faults.path(), "--check", "--variant", "tiled"});
  CHECK(checked.out == Containing("race"));
}
