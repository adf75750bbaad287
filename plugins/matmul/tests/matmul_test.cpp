// The exercise as its users run it, and its two tests of a product against plain loops.
#include <gpuhost/arrays.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "../reference.hpp"

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

// The back ends that run what nvcc builds.
std::vector<std::string> nvcc_backends() {
  std::vector<std::string> names = all_backends();
  std::erase(names, "cpu");
  return names;
}

// tests/faulty_kernels.cu has the kernels of both of the learner's files.
Outcome run_faulty(Arguments arguments) {
  static const TemporaryFolder folder;
  folder.write("kernels.cu",
               read_file(source_folder() + "/plugins/matmul/tests/faulty_kernels.cu", 1 << 20));
  folder.write("tensor_cores.cu", "");
  arguments.insert(arguments.end(), {"--with", folder.path(), "--samples", "1"});
  return run_exercise("matmul", has_sim() ? "sim" : "cpu", arguments);
}

double term(const matmul::Factors& f, std::size_t element, std::size_t i) {
  return double{f.a[element / f.n * f.k + i]} * f.b[i * f.n + element % f.n];
}

double sum_of(const matmul::Factors& f, std::size_t element) {
  double sum = 0;
  for (std::size_t i = 0; i < f.k; ++i) sum += term(f, element, i);
  return sum;
}

// Rounds to 24 bits or to 8, and to the even value of two.
double in_type(const matmul::Factors& f, double value) {
  const int shift = (f.is_bf16 ? 7 : 23) - (value == 0 ? 0 : std::ilogb(value));
  return std::ldexp(std::nearbyint(std::ldexp(value, shift)), -shift);
}

std::size_t count_ok(const Outcome& outcome, const std::string& variant) {
  std::size_t count = 0;
  for (const CaseResult& result : outcome.cases) {
    count += result.variant == variant && result.status == Status::ok;
  }
  return count;
}

bool has_crashed_nvcc(const Outcome& outcome) {
  return outcome.err == Containing("Segmentation fault\ngpuhost: 'matmul' does not build");
}

}  // namespace

TEST_CASE("every float variant is right with sides of 1, odd sides, and aligned rows") {
  for (const Outcome& outcome :
       check_exercise("matmul", {"--m", "129,1", "--n", "132,1", "--k", "1,36", "--samples", "1"},
                      all_backends())) {
    CHECK(count_ok(outcome, "wide-loads") == 8);
  }
}

TEST_CASE("every bf16 variant is right with sides of 1, odd sides, and aligned rows") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  for (const Outcome& outcome :
       check_exercise("matmul", {"--type", "bf16", "--m", "129,1", "--n", "136,3", "--k", "1,72"},
                      nvcc_backends())) {
    REQUIRE(count_ok(outcome, "tuned") == 8);
    CHECK(outcome.cases.front().message == Containing("it is for --type float"));
  }
}

TEST_CASE("tuned is right with each of its tiles, whole or cut along k") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  for (const Outcome& outcome :
       check_exercise("matmul",
                      {"--variant", "tuned", "--tile", "large,medium,square,small,wide,tall", "--m",
                       "131", "--n", "128", "--n", "133", "--k", "264,3"},
                      nvcc_backends())) {
    REQUIRE(outcome.cases.size() == 24);
    for (const CaseResult& result : outcome.cases) {
      if (!result.estimated) continue;  // another GPU may cut elsewhere
      const bool is_cut = result.kernels.back().name.find("add_pieces") != std::string::npos;
      CHECK(is_cut == (result.problem.size("k") == 264));
    }
  }
}

TEST_CASE("tuned is right where c is one row or one column, in one part or in many") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  for (const auto& [one, other] : {std::pair{"--m", "--n"}, std::pair{"--n", "--m"}}) {
    for (const Outcome& outcome : check_exercise(
             "matmul", {"--variant", "tuned", one, "1", other, "3,35", "--k", "9001,300,5"},
             nvcc_backends())) {
      REQUIRE(outcome.cases.size() == 6);
      for (const CaseResult& result : outcome.cases) {
        if (!result.estimated || result.problem.size("k") == 300) continue;
        CHECK(result.kernels.size() == (result.problem.size("k") == 5 ? 1 : 2));
      }
    }
  }
}

TEST_CASE("tuned is right at random sides") {
  if (nvcc_backends().empty()) return skip("it needs nvcc");
  Random random(2);
  const auto two_sides = [&random] {
    const std::string longer = std::to_string(32 + random.below(200));
    return longer + "," + std::to_string(2 + random.below(30));
  };
  check_exercise("matmul",
                 {"--variant", "tuned", "--type", "float,bf16", "--m", two_sides(), "--n",
                  two_sides(), "--k", two_sides()},
                 nvcc_backends());
}

TEST_CASE("--check raises no alarm") {
  const Outcome outcome = run_exercise("matmul", has_sim() ? "sim" : "cpu", {"--check"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  CHECK(count_ok(outcome, has_sim() ? "tuned" : "wide-loads") > 0);
  for (const CaseResult& result : outcome.cases) CHECK(result.findings.empty());
}

TEST_CASE("one wrong term or element shows, in short sums and in long ones, in either type") {
  // There is a fault for each number of rows from 2 to 7, and none for 8.
  const Outcome outcome = run_faulty({"--variant", "naive,wmma", "--type", "float,bf16", "--m",
                                      "2:8:1", "--n", "3", "--k", "2,33,50001"});
  if (has_crashed_nvcc(outcome)) return skip("nvcc crashes on these kernels, as 12.0 does");
  CHECK(count_ok(outcome, "naive") == 3);
  CHECK(count_ok(outcome, "wmma") == (has_sim() ? 3 : 0));
  for (const CaseResult& result : outcome.cases) {
    if (result.status == Status::skipped) continue;
    const std::size_t m = result.problem.size("m");
    INFO(result.problem.to_string(), ": ", result.message);
    CHECK(result.status == (m == 8 ? Status::ok : Status::wrong));
    if (m == 6) CHECK(result.message == Containing("never written"));
    if (m > 4) continue;
    CHECK(result.message == Containing("[row " + std::to_string(m - 1) + "][column 1]"));

    // Among so many real numbers, rounding hides a term.
    if (result.problem.size("k") == 50'001) CHECK(result.message == Containing("whole numbers"));
  }
}

TEST_CASE("the exact product changes with the loss of any one term, in either type") {
  for (const bool is_bf16 : {false, true}) {
    for (const std::size_t k : {1, 2, 8, 9, 10, 4097, 1 << 19}) {
      INFO("k = ", k, ", bf16 = ", is_bf16);
      const auto [f, c] = matmul::exact_product_like({2, 2, k, is_bf16, {}, {}}, k);
      for (std::size_t element = 0; element < c.size(); ++element) {
        const double sum = sum_of(f, element);
        float running = 0;
        std::size_t unseen = 0;
        for (std::size_t i = 0; i < k; ++i) {
          running += static_cast<float>(term(f, element, i));
          unseen += in_type(f, sum - term(f, element, i)) == c[element];
        }
        CHECK(c[element] == in_type(f, sum));
        CHECK(running == sum);
        CHECK(unseen == 0);
      }
    }
  }
}

TEST_CASE("the reference judges every element, though it works out only the first rows") {
  for (const bool is_bf16 : {false, true}) {
    matmul::Factors f{100, 1025, 2048, is_bf16, {}, {}};
    const matmul::Reference reference = matmul::reference_for(f, 1);
    CHECK(reference.sums.size() < f.m * f.n);
    for (const std::size_t element : {std::size_t{0}, 77 * f.n + 128, f.m * f.n - 1}) {
      const double sum = sum_of(f, element);
      const auto right = static_cast<float>(in_type(f, sum));
      CHECK(reference.corrected(element, right) == right);
      CHECK(reference.corrected(element, right + 0.5F) == doctest::Approx(sum).epsilon(1e-6));
    }
  }
}

TEST_CASE("a right product without the rung's technique is wrong") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_faulty({"--n", "128", "--k", "32"});
  if (has_crashed_nvcc(outcome)) return skip("nvcc crashes on these kernels, as 12.0 does");
  CHECK(outcome.of("naive").status == Status::ok);
  CHECK(outcome.of("coalesced").message == Containing("ideal number of sectors"));
  CHECK(outcome.of("shared-tiles").message == Containing("uses shared memory"));
  CHECK(outcome.of("register-tiles").message == Containing("multiply-adds for each access"));
  CHECK(outcome.of("wide-loads").message == Containing("16 bytes at a time"));
  const Outcome in_bf16 = run_faulty({"--type", "bf16", "--n", "128", "--k", "32"});
  CHECK(in_bf16.of("wmma").message == Containing("uses tensor cores"));
  CHECK(in_bf16.of("mma").message == Containing("uses tensor cores"));
}

TEST_CASE("the counts are those that the walkthrough predicts") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome outcome = run_exercise("matmul", "sim", {"--n", "128"});
  const auto counts = [&](const char* variant) {
    return outcome.of(variant).counts().value_or(Counts{});
  };
  constexpr std::size_t elements = 128 * 128;
  constexpr std::size_t warp_terms = elements * 128 / 32;
  CHECK(counts("naive").sectors == 33 * warp_terms + elements);
  CHECK(counts("coalesced").sectors == 5 * warp_terms + elements / 8);
  CHECK(counts("shared-tiles").sectors == (2 * 4 + 1) * elements / 8);
  CHECK(counts("register-tiles").sectors == 3 * elements / 8);
  CHECK(counts("wide-loads").sectors == counts("register-tiles").sectors);
  CHECK(counts("wide-loads").global_requests * 4 == counts("register-tiles").global_requests);
  CHECK(counts("fma").flops / 2 / 32 == warp_terms);

  const Outcome in_bf16 = run_exercise("matmul", "sim", {"--n", "128", "--type", "bf16"});
  CHECK(in_bf16.of("wmma").counts().value_or(Counts{}).barriers == 8 * 4 * 2);
  CHECK(in_bf16.of("mma").counts().value_or(Counts{}).barriers == 8 * 4);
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
  const Outcome misfit = run_exercise("matmul", "cpu", {"--input-a", wide, "--input-b", wide});
  CHECK(misfit.status == 2);
  CHECK(misfit.err == Containing("wide.csv"));
  const Outcome overflow = run_exercise("matmul", "cpu", {"--input-a", huge, "--input-b", huge});
  CHECK(overflow.status == 2);
  CHECK(overflow.err == Containing("scale the matrices down"));
  CHECK(run_exercise("matmul", "cpu", {"--n", "2^24"}).status == 3);
}

TEST_CASE("tuned is right on a GPU at sizes that take several waves, padding or slices of k") {
  if (!has_gpu()) return skip("it needs a GPU");
  const auto check = [](Arguments sides) {
    sides.insert(sides.end(), {"--variant", "tuned,cublas", "--type", "float,bf16"});
    check_exercise("matmul", sides, {"cuda"});
  };
  check({"--n", "1025,2304"});
  check({"--m", "64", "--n", "64", "--k", "4096"});
}

TEST_CASE("a product of more than 2^31 elements is right") {
  if (std::getenv("GPUHOST_TEST_LARGE") == nullptr || !has_gpu()) {
    return skip("needs GPUHOST_TEST_LARGE=1, 27 GB on the host and 18 GB on a GPU");
  }
  const Outcome outcome = run_exercise(
      "matmul", "cuda", {"--type", "float,bf16", "--n", "46344", "--k", "24", "--samples", "1"});
  CHECK_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
}
