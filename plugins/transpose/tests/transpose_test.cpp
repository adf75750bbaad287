// Runs the transpose through gpuhost: its variants, its files, and kernels with planted faults.
#include <gpuhost/arrays.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/random.hpp>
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

TEST_CASE("the tuned transpose is right at every skew, with its tiles in either order") {
  check_exercise("transpose", {"--variant", "tuned", "--rows", "184:193:1", "--columns", "33,1027"},
                 all_backends());
}

TEST_CASE("every transpose is right at random sides") {
  Random random(19);
  Arguments arguments = {"--samples", "1"};
  for (const char* side : {"--rows", "--rows", "--rows", "--columns", "--columns", "--columns"}) {
    arguments.insert(arguments.end(), {side, std::to_string(1 + random.below(600))});
  }
  check_exercise("transpose", arguments);
}

TEST_CASE("the tuned transpose is right at every short side") {
  check_exercise("transpose", {"--variant", "tuned", "--rows", "1:29:1", "--columns", "2051"});
  check_exercise("transpose", {"--variant", "tuned", "--rows", "2051", "--columns", "1:29:1"});
}

TEST_CASE("a matrix with more than 65535 rows of tiles is transposed") {
  if (!has_gpu()) return skip("so many blocks are slow without a GPU");
  check_exercise("transpose", {"--rows", "4194369", "--columns", "33"}, {"cuda"});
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

TEST_CASE("the user is told when only a limit ran, so that there is no result to save") {
  const TemporaryFolder folder;
  const auto warnings_of = [&](const std::string& variants) {
    const Arguments options{"--n", "8", "--variant", variants, "--output", folder / "out.npy"};
    return run_exercise("transpose", "cpu", options).err;
  };
  CHECK(warnings_of("copy") == Containing("gets nothing from 'copy'"));
  CHECK(warnings_of("naive,copy") != Containing("gets nothing"));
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

// One file holds all the faults, so that it is compiled once. The matrix's side picks among them.
TEST_CASE("faults that are planted in a transpose are caught") {
  const PlantedFaults faults(
      "plugins/transpose/kernels.cu",
      {// `naive` drops the last element, and `tiled` takes one from its left neighbour.
       {"if (row < rows && column < columns)",
        "if (row < rows && column < columns && (row + 1 < rows || column + 1 < columns))"},
       {"tile[y][x] = in[(top + y) * columns + left + x]",
        "tile[y][x] = in[(top + y) * columns + left + x - "
        "(row_length == 32 && top + y == rows / 2 && left + x == columns - 1)]"},
       // `padded` is right at other sides. At 33 it has the wrong padding, at 64 it writes down
       // columns, and at 40 it has no barrier.
       {"__syncthreads();", "if (rows != 40) __syncthreads();"},
       {"transpose_through_tile<tile_side + 1>(in, out, rows, columns);",
        "if (rows == 64) {"
        "  for (unsigned y = threadIdx.y; y < 32; y += 8) {"
        "    const auto row = tile_top() + y, column = tile_left() + threadIdx.x;"
        "    out[column * rows + row] = in[row * columns + column];"
        "  }"
        "} else if (rows == 33) transpose_through_tile<tile_side + 2>(in, out, rows, columns);"
        "else transpose_through_tile<tile_side + 1>(in, out, rows, columns);"}});
  const std::string backend = has_sim() ? "sim" : "cpu";
  const auto run = [&](Arguments arguments) {
    arguments.insert(arguments.end(), {"--with", faults.path()});
    return run_exercise("transpose", backend, arguments);
  };

  const Outcome outcome = run({"--n", "2,33,64,700", "--samples", "1"});
  REQUIRE_MESSAGE(outcome.cases.size() == 12, outcome.err);
  for (const CaseResult& result : outcome.cases) {
    const auto n = result.problem.integer("n");
    const std::string last_row = "[row " + std::to_string(n - 1) + "]";
    if (result.variant == "naive") {
      CHECK(result.message == Containing("never written at " + last_row));
    } else if (result.variant == "tiled") {
      CHECK(result.message == Containing(last_row + "[column " + std::to_string(n / 2) + "]"));
    } else if (n == 33 && backend == "sim") {
      CHECK(result.message == Containing("has no bank conflict"));
    } else if (n == 64 && backend == "sim") {
      CHECK(result.message == Containing("'uses shared memory' and 'reads and writes along rows'"));
    } else {
      CHECK(result.status == Status::ok);
    }
  }

  // One of the exercise's check cases has 40 rows.
  const Outcome checked = run({"--check", "--variant", "padded"});
  CHECK(checked.status == 1);
  CHECK(checked.out == Containing("race"));
}
