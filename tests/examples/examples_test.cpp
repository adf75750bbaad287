#include <gpuhost/testing.hpp>

#include <gpuhost/arrays.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

using Triple = std::array<unsigned, 3>;

std::string project_file(const std::string& path) {
  return read_text_file(source_folder() + "/" + path, 1 << 20);
}

std::string without_indents(std::string_view code) {
  std::string lines = "\n";
  for (const std::string_view line : split(trim(code), '\n')) {
    lines += std::string(trim(line)) + "\n";
  }
  return lines;
}

// Runs an example with one slip in it, under --check.
Outcome run_with_slip(const std::string& example, const std::string& right,
                      const std::string& wrong) {
  std::string source = project_file("share/examples/" + example + ".cu");
  const std::size_t place = source.find(right);
  REQUIRE(place != std::string::npos);
  const TemporaryFolder folder;
  return run_exercise(folder.write(example + ".cu", source.replace(place, right.size(), wrong)),
                      "cpu", {"--check"});
}

}  // namespace

TEST_CASE("histogram counts at sizes that fill no block") {
  check_exercise("example-histogram", {"--n", "1", "--n", "70001", "--values", "256,1"});
}

TEST_CASE("histogram runs a variant once for each launch parameter that it takes") {
  for (const Outcome& outcome :
       check_exercise("example-histogram",
                      {"--n", "9999", "--cuda-block", "32,1024", "--per-thread", "1,7"})) {
    CHECK(outcome.cases.size() == 1 + 2 + 4);
    const bool has_speed_up = outcome.out == Containing("With n=9999 values=256 its speed-up is");
    CHECK(has_speed_up == (outcome.run.device.backend != "cpu"));
  }
}

TEST_CASE("matmul covers ragged matrices with square blocks") {
  for (const Outcome& outcome : check_exercise(
           "example-matmul", {"--m", "33", "--n", "70", "--k", "45,1", "--tile", "16,32"})) {
    REQUIRE(outcome.cases.size() == 4);
    CHECK(outcome.cases[0].kernels.at(0).grid == Triple{5, 3, 1});
    CHECK(outcome.cases[1].kernels.at(0).block == Triple{32, 32, 1});
    CHECK(outcome.cases[0].flops == 2 * 33 * 70 * 45);
  }
}

TEST_CASE("matmul takes its sizes from matrices in files, and writes their product") {
  const TemporaryFolder folder;
  const std::string a = folder.write("a.csv", "1,2,3\n4,5,6\n");
  write_npy(folder / "b.npy", std::vector<int>{1000, 0, 0, 1000, 1000, -1000}, {3, 2});
  for (const Outcome& outcome :
       check_exercise("example-matmul", {"--input-a", a, "--input-b", folder / "b.npy", "--output",
                                         folder / "c.npy", "--k", "9"})) {
    CHECK(outcome.err == Containing("--k is ignored: the files set it to 3"));
    const ArrayFile c(folder / "c.npy", ArrayFile::Form::matrix);
    CHECK(c.shape() == MatrixShape(2, 2));
    CHECK(c.read<int>() == std::vector{4000, -1000, 10'000, -1000});
  }
  const Outcome unfit = run_exercise("example-matmul", "cpu", {"--input-a", a, "--input-b", a});
  CHECK(unfit.status == 2);
  CHECK(unfit.err == Containing("a.csv has 3 columns and " + a + " has 2 rows"));
}

TEST_CASE("scan goes down and up through as many levels as the length needs") {
  for (const Outcome& outcome :
       check_exercise("example-scan", {"--n", "1025", "--n", "1", "--cuda-block", "32,100"})) {
    std::vector<std::string> names;
    for (const KernelRecord& kernel : outcome.of("kernel").kernels) names.push_back(kernel.name);
    CHECK(join(names, " ") == "scan_blocks scan_blocks scan_blocks add_offsets add_offsets");
  }
}

TEST_CASE("stencil handles borders and any number of passes") {
  for (const Outcome& outcome : check_exercise(
           "example-stencil", {"--width", "67,1", "--height", "19,1", "--steps", "3,2"})) {
    CHECK(outcome.of("tiled").kernels.size() == 3);
    CHECK(outcome.of("tiled").bytes == 3 * 2 * 67 * 19 * 4);
    CHECK(outcome.of("tiled").flops == 3 * 18 * 67 * 19);
  }
}

TEST_CASE("reduction sums with one warp or many and plans its grid for the device") {
  for (const Outcome& outcome : check_exercise(
           "example-reduction", {"--n", "1", "--n", "70001", "--cuda-block", "32,96,1024"})) {
    CHECK(outcome.of("kernel").kernels.at(0).blocks() == 8 * outcome.run.device.multiprocessors);
  }
  CHECK(run_gpuhost({"--plugin", "example-reduction", "--help"}).out ==
        Containing("(default: 8 a multiprocessor)"));
}

TEST_CASE("every example passes as it comes and under --check") {
  for (const char* example : {"example-histogram", "example-matmul", "example-reduction",
                              "example-scan", "example-stencil"}) {
    check_exercise(example);
    for (const Outcome& outcome : check_exercise(example, {"--check"})) {
      for (const CaseResult& result : outcome.cases) CHECK(result.findings.empty());
    }
  }
}

TEST_CASE("the slip that the guide suggests is reported as a race") {
  const Outcome outcome =
      run_with_slip("histogram", "atomicAdd(&own[bytes[i]], 1U);", "++own[bytes[i]];");
  CHECK(outcome.status == 1);
  CHECK(outcome.of("global").status == Status::ok);
  CHECK(outcome.of("shared").findings.at(0).kind == "shared-race");
  CHECK(outcome.of("shared").message == Containing("histogram.cu:19"));
}

TEST_CASE("all code in the guide is code that these tests compile") {
  std::string compiled = without_indents(project_file("tests/examples/examples_test.cpp"));
  for (const std::string example : {"histogram", "matmul", "reduction", "scan", "stencil"}) {
    compiled += without_indents(project_file("share/examples/" + example + ".cu"));
  }
  const std::string guide = project_file("share/docs/writing-a-plugin.md");
  const std::string opening = "```cpp\n";
  int blocks = 0;
  for (std::size_t at = 0; (at = guide.find(opening, at)) != std::string::npos; ++blocks) {
    at += opening.size();
    const std::string code = without_indents(guide.substr(at, guide.find("```", at) - at));
    CHECK_MESSAGE(compiled.find(code) != std::string::npos, code);
  }
  CHECK(blocks > 0);
}
