// The two tests of a product, against plain loops. Faults in bf16 are planted here, since a
// learner's file has no kernel of that type.
#include <gpuhost/testing.hpp>

#include <cstddef>
#include <vector>

#include "../verify/factors.hpp"

using namespace matmul;

namespace {

double term(const Factors& f, std::size_t element, std::size_t i) {
  return double{f.a[element / f.n * f.k + i]} * f.b[i * f.n + element % f.n];
}

double sum_of(const Factors& f, std::size_t element) {
  double sum = 0;
  for (std::size_t i = 0; i < f.k; ++i) sum += term(f, element, i);
  return sum;
}

float in_type(const Factors& f, double value) {
  return f.is_bf16 ? round_to_bf16(static_cast<float>(value)) : static_cast<float>(value);
}

}  // namespace

TEST_CASE("bf16 rounds to the nearest value, and to the even one of two") {
  CHECK(round_to_bf16(257) == 256);
  CHECK(round_to_bf16(259) == 260);
  CHECK(round_to_bf16(-257.5F) == -258);
}

TEST_CASE("the exact product changes with the loss of any one term, in either type") {
  for (const bool is_bf16 : {false, true}) {
    for (const std::size_t k : {1, 2, 8, 9, 10, 4097, 1 << 20}) {
      INFO("k = ", k, is_bf16 ? ", bf16" : ", float");
      const auto [f, c] = exact_product_like({2, 3, k, is_bf16, {}, {}}, k);
      for (std::size_t element = 0; element < c.size(); ++element) {
        const double sum = sum_of(f, element);
        CHECK(c[element] == in_type(f, sum));

        float running = 0;
        std::size_t unseen = 0;
        for (std::size_t i = 0; i < k; ++i) {
          running += static_cast<float>(term(f, element, i));
          unseen += in_type(f, sum - term(f, element, i)) == c[element];
        }
        CHECK(running == sum);
        CHECK(unseen == 0);
      }
    }
  }
}

TEST_CASE("the reference judges every element, though the rows repeat") {
  for (const bool is_bf16 : {false, true}) {
    Factors f{100, 2049, 4096, is_bf16, {}, {}};
    const Reference reference = Reference::of_random(f, 1);
    std::vector<float> c(f.m * f.n, 1e6);
    reference.correct(c);
    for (const std::size_t element : {std::size_t{0}, 77 * f.n + 128, c.size() - 1}) {
      const double sum = sum_of(f, element);
      CHECK(c[element] == doctest::Approx(sum).epsilon(1e-6));

      c[element] = in_type(f, sum);
      std::vector<float> faulty = c;
      faulty[element] += 1;
      reference.correct(faulty);
      CHECK(faulty[element] == doctest::Approx(sum).epsilon(1e-6));
      faulty = c;
      reference.correct(faulty);
      CHECK(faulty == c);
    }
  }
}
