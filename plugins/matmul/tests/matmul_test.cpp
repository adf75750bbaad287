// The exercise as its users run it.
#include <gpuhost/arrays.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>

#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

// The back ends that run what nvcc builds.
std::vector<std::string> nvcc_backends() {
  std::vector<std::string> names = all_backends();
  std::erase(names, "cpu");
  return names;
}

Outcome run_faulty(const std::string& backend, Arguments arguments) {
  const std::string file = source_folder() + "/plugins/matmul/tests/faulty_kernels.cu";
  arguments.insert(arguments.end(), {"--with", file, "--samples", "1"});
  return run_exercise("matmul", backend, arguments);
}

std::size_t count_ok(const Outcome& outcome, const std::string& variant) {
  std::size_t count = 0;
  for (const CaseResult& result : outcome.cases) {
    count += result.variant == variant && result.status == Status::ok;
  }
  return count;
}

}  // namespace

TEST_CASE(
    "every float variant is right with sides of 1, odd sides, and rows that allow wide loads") {
  for (const Outcome& outcome :
       check_exercise("matmul", {"--m", "1,129", "--n", "1,132", "--k", "1,36", "--samples", "1"},
                      all_backends())) {
    CHECK(count_ok(outcome, "wide-loads") == 8);
  }
}

TEST_CASE("every bf16 variant is right with sides of 1, odd sides, and aligned rows") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  for (const Outcome& outcome :
       check_exercise("matmul", {"--type", "bf16", "--m", "1,129", "--n", "3,136", "--k", "1,72"},
                      nvcc_backends())) {
    CHECK(count_ok(outcome, "tuned") == 8);
    CHECK(outcome.cases.front().message == Containing("it is for --type float"));
  }
}

TEST_CASE("tuned is right with each of its tiles, whole or cut along k") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  for (const Outcome& outcome :
       check_exercise("matmul",
                      {"--variant", "tuned", "--tile", "small,medium,large", "--m", "131", "--n",
                       "128,133", "--k", "3,520"},
                      nvcc_backends())) {
    for (const CaseResult& result : outcome.cases) {
      const bool is_cut = result.kernels.back().name.find("add_pieces") != std::string::npos;
      CHECK(is_cut == (result.problem.size("k") == 520));
    }
  }
}

TEST_CASE("--check raises no alarm") {
  const Outcome outcome = run_exercise("matmul", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(count_ok(outcome, has_sim() ? "tuned" : "wide-loads") > 0);
  for (const CaseResult& result : outcome.cases) CHECK(result.findings.empty());
}

TEST_CASE("one term or one element that is wrong shows, in short sums and in long ones") {
  // tests/faulty_kernels.cu has a fault for each number of rows from 2 to 7.
  const Outcome outcome =
      run_faulty("cpu", {"--variant", "naive", "--m", "2:8:1", "--n", "3", "--k", "2,33,200001"});
  REQUIRE(outcome.cases.size() == 21);
  for (const CaseResult& result : outcome.cases) {
    const std::size_t m = result.problem.size("m");
    INFO(result.problem.to_string(), ": ", result.message);
    CHECK(result.status == (m == 8 ? Status::ok : Status::wrong));
    if (m <= 4)
      CHECK(result.message == Containing("[row " + std::to_string(m - 1) + "][column 1]"));
    if (m == 6) CHECK(result.message == Containing("never written"));

    // Among so many real numbers, rounding hides a term.
    if (m <= 4 && result.problem.size("k") == 200'001) {
      CHECK(result.message == Containing("whole numbers"));
    }
  }
}

TEST_CASE("a right product without the rung's technique is wrong") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_faulty("sim", {"--n", "128", "--k", "32"});
  CHECK(outcome.of("naive").status == Status::ok);
  CHECK(outcome.of("coalesced").message == Containing("ideal number of sectors"));
  CHECK(outcome.of("shared-tiles").message == Containing("uses shared memory"));
  CHECK(outcome.of("register-tiles").message == Containing("multiply-adds for each access"));
  CHECK(outcome.of("wide-loads").message == Containing("16 bytes at a time"));
}

TEST_CASE("the counts are those that the walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("matmul", "sim", {"--n", "128"});
  const auto counts = [&](const char* variant) { return outcome.of(variant).counts().value(); };
  constexpr std::size_t elements = 128 * 128;
  constexpr std::size_t warp_terms = elements * 128 / 32;
  CHECK(counts("naive").sectors == 33 * warp_terms + elements);
  CHECK(counts("coalesced").sectors == 5 * warp_terms + elements / 8);
  CHECK(counts("shared-tiles").sectors == (2 * 4 + 1) * elements / 8);
  CHECK(counts("register-tiles").sectors == 3 * elements / 8);
  CHECK(counts("wide-loads").global_requests * 4 == counts("register-tiles").global_requests);
  CHECK(counts("fma").flops / 2 / 32 == warp_terms);
}

TEST_CASE("matrices come from files and the product goes to one, in either type") {
  const TemporaryFolder folder;
  write_npy(folder / "a.npy", std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  const std::string b = folder.write("b.csv", "7,8\n9,10\n11,101\n");
  const auto product = [&](const std::string& backend, const std::string& type) {
    const std::string c = folder / (type + ".npy");
    const Outcome outcome = run_exercise(
        "matmul", backend,
        {"--type", type, "--input-a", folder / "a.npy", "--input-b", b, "--output", c});
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
    CHECK(ArrayFile(c, ArrayFile::Form::matrix).shape() == MatrixShape{2, 2});
    return read_matrix<float>(c);
  };
  CHECK(product("cpu", "float") == std::vector<float>{58, 331, 139, 688});
  // Above 256, bf16 has only even numbers.
  if (has_sim()) CHECK(product("sim", "bf16") == std::vector<float>{58, 332, 139, 688});
}

TEST_CASE("matrices that do not fit together, overflow or exceed the memory are refused") {
  const TemporaryFolder folder;
  const std::string wide = folder.write("wide.csv", "1,2,3\n4,5,6\n");
  const std::string huge = folder.write("huge.csv", "1e30,1\n1,1\n");
  CHECK(run_exercise("matmul", "cpu", {"--input-a", wide, "--input-b", wide}).status == 2);
  const Outcome overflow = run_exercise("matmul", "cpu", {"--input-a", huge, "--input-b", huge});
  CHECK(overflow.status == 2);
  CHECK(overflow.err == Containing("scale the matrices down"));
  CHECK(run_exercise("matmul", "cpu", {"--n", "2^24"}).status == 3);
}

TEST_CASE("a product of more than 2^31 elements is right") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 27 GB on the host and 9 GB on a GPU");
  }
  const Outcome outcome = run_exercise(
      "matmul", "cuda", {"--type", "float,bf16", "--n", "46344", "--k", "24", "--samples", "1"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
}
