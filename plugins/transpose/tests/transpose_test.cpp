// Runs the transpose through gpuhost: its variants, its files, and kernels with planted faults.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/testing.hpp>

#include <cstdlib>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("every transpose is right at sides around a tile") {
  check_exercise("transpose", {"--rows", "1,2,32,33,65", "--columns", "1,31,64,97"},
                 all_backends());
}

TEST_CASE("the tuned transpose is right at every skew and on both sides of a new tile") {
  check_exercise("transpose",
                 {"--variant", "tuned", "--rows", "127:136:1", "--rows", "185,186,192,193",
                  "--columns", "33,131"},
                 all_backends());
}

TEST_CASE("the tuned transpose is right at every short side") {
  check_exercise("transpose", {"--variant", "tuned", "--rows", "1:33:1", "--columns", "2051"});
  check_exercise("transpose", {"--variant", "tuned", "--rows", "2051", "--columns", "1:33:1"});
}

TEST_CASE("a matrix with more than 65535 rows of tiles is transposed") {
  check_exercise("transpose", {"--variant", "naive", "--rows", "2097185", "--columns", "1"});
}

TEST_CASE("a matrix of more than 2^31 elements is transposed") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 18 GB on the host and 26 GB on a GPU");
  }
  check_exercise("transpose", {"--n", "46349"}, {"cuda"});
}

TEST_CASE("a matrix too large for the machine is refused before it is made") {
  CHECK(run_exercise("transpose", "cpu", {"--n", "2^22"}).status == 3);
}

TEST_CASE("a matrix from a file comes back transposed in another") {
  const TemporaryFolder folder;
  write_npy(folder / "in.npy", std::vector<float>{1, 2, 3, 4, 5, -6.5}, {2, 3});
  check_exercise("transpose", {"--input", folder / "in.npy", "--output", folder / "out.npy"});
  const ArrayFile result(folder / "out.npy", ArrayFile::Form::matrix);
  CHECK(result.shape() == MatrixShape{3, 2});
  CHECK(result.read<float>() == std::vector<float>{1, 4, 2, 5, 3, -6.5});
}

TEST_CASE("--check raises no alarm on transpose") {
  const Outcome outcome = run_exercise("transpose", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(outcome.of("tuned").status == Status::ok);
}

TEST_CASE("the counts of transpose are those that its walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("transpose", "sim", {"--n", "1024"});
  const auto counts = [&](const char* variant) { return outcome.of(variant).counts().value(); };
  const unsigned requests = 1024 * 1024 / 32;
  CHECK(counts("naive").sectors == requests * (4 + 32));
  CHECK(counts("tiled").sectors == requests * (4 + 4));
  CHECK(counts("tiled").wavefronts == requests * (1 + 32));
  CHECK(counts("padded").wavefronts == requests * (1 + 1));
}

TEST_CASE("a transpose that drops or misplaces one element or skips its lesson is wrong") {
  const PlantedFaults faults(
      "plugins/transpose/kernels.cu",
      {{"if (row < rows && column < columns)",
        "if (row < rows && column < columns && (row + 1 < rows || column + 1 < columns))"},
       {"tile[y][x] = in[(top + y) * columns + left + x]",
        "tile[y][x] = in[(top + y) * columns + left + x - "
        "(row_length == 32 && top + y == rows / 2 && left + x == columns - 1)]"},
       // The right result from the wrong tile, for one shape.
       {"transpose_through_tile<tile_side + 1>(in, out, rows, columns);",
        "if (rows == 33) transpose_through_tile<tile_side + 2>(in, out, rows, columns);"
        "else transpose_through_tile<tile_side + 1>(in, out, rows, columns);"}});
  const std::string backend = has_sim() ? "sim" : "cpu";
  const Outcome outcome = run_exercise(
      "transpose", backend, {"--with", faults.path(), "--n", "2,33,700", "--samples", "1"});
  REQUIRE_MESSAGE(outcome.cases.size() == 9, outcome.err);
  for (const CaseResult& result : outcome.cases) {
    const auto n = result.problem.integer("n");
    const std::string last_row = "[row " + std::to_string(n - 1) + "]";
    if (result.variant == "naive") {
      CHECK(result.message == Containing("never written at " + last_row));
    } else if (result.variant == "tiled") {
      CHECK(result.message == Containing(last_row + "[column " + std::to_string(n / 2) + "]"));
    } else if (n == 33 && backend == "sim") {
      CHECK(result.message == Containing("has no bank conflict"));
    } else {
      CHECK(result.status == Status::ok);
    }
  }
}
