#include "exact_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace dot {
namespace {

// A float holds every whole number up to here.
constexpr double exact_limit = 0x1p24;

struct Factors {
  std::uint32_t largest = 1;
  bool is_signed = false;
};

// All the products together stay within the limit, so the sum is exact in any order, and no two
// dropped elements can cancel.
Factors positive_factors(double n) {
  return {static_cast<std::uint32_t>(std::sqrt(exact_limit / n)), false};
}

// With random signs, partial sums grow only as the root of n, which leaves room for varied factors
// on the longest vectors. By Hoeffding's inequality, the chance that one passes the limit is below
// 10^-21, in any order that does not depend on the signs.
Factors signed_factors(double n) {
  const double largest_product = exact_limit / std::min(n, 10 * std::sqrt(n));
  return {static_cast<std::uint32_t>(std::sqrt(largest_product)), true};
}

// Fills the buffers a piece at a time, to need no second copy of the vectors, and returns the sum.
std::int64_t fill(const gpuhost::Buffer<float>& a, const gpuhost::Buffer<float>& b, Factors factors,
                  gpuhost::Random& random) {
  constexpr std::size_t piece = 1 << 18;
  std::vector<float> xs;
  std::vector<float> ys;
  std::int64_t sum = 0;
  for (std::size_t first = 0; first < a.size(); first += piece) {
    xs.resize(std::min(piece, a.size() - first));
    ys.resize(xs.size());
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const std::uint64_t bits = random.next();
      const auto factor = [&](int shift) {
        return 1 + static_cast<int>((bits >> shift & 0xffff) * factors.largest >> 16);
      };
      const auto sign = [&](int shift) {
        return 1 - 2 * static_cast<int>(bits >> shift & (factors.is_signed ? 1 : 0));
      };
      const int x = sign(32) * factor(0);
      const int y = sign(33) * factor(16);
      xs[i] = static_cast<float>(x);
      ys[i] = static_cast<float>(y);
      sum += x * y;
    }
    a.write(xs, first);
    b.write(ys, first);
  }
  return sum;
}

}  // namespace

void check_exact_sums(gpuhost::Trial& trial, const gpuhost::Buffer<float>& a,
                      const gpuhost::Buffer<float>& b, const gpuhost::Buffer<float>& total,
                      gpuhost::Random random) {
  const auto n = static_cast<double>(a.size());
  const Factors first = n <= exact_limit ? positive_factors(n) : signed_factors(n);
  for (const Factors& factors : {first, signed_factors(n)}) {
    const std::int64_t expected = fill(a, b, factors, random);
    trial.run(fmt::format("whole numbers from {} to {}",
                          factors.is_signed ? -static_cast<int>(factors.largest) : 1,
                          factors.largest));
    const float got = total.read()[0];
    const char* cause = "an element is dropped, counted twice or paired with the wrong one";
    if (got == 0) cause = "nothing was added to it";
    if (!trial.expect(
            got == static_cast<float>(expected),
            fmt::format("total is {:.9g}, expected exactly {}: {}", got, expected, cause))) {
      return;
    }
  }
}

}  // namespace dot
