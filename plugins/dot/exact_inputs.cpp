#include "exact_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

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

// With random signs, partial sums grow only as the root of n, in any order that does not depend on
// the signs. That leaves room for varied factors on the longest vectors, and the limit is still
// over ten standard deviations away.
Factors signed_factors(double n) {
  const double largest_product = exact_limit / std::min(n, 10 * std::sqrt(n));
  return {static_cast<std::uint32_t>(std::sqrt(largest_product)), true};
}

// Random factors, of which each piece of a vector takes a stretch from a random place. That is
// several times faster than drawing every element.
class Pool {
 public:
  Pool(std::size_t count, Factors factors, gpuhost::Random& random)
      : whole_(random.integers<std::int16_t>(count, 1, factors.largest)) {
    for (std::int16_t& value : whole_) value *= factors.is_signed && random.below(2) == 0 ? -1 : 1;
    floats_.assign(whole_.begin(), whole_.end());
  }

  // Returns the stretch that it wrote.
  const std::int16_t* write(const gpuhost::Buffer<float>& to, std::size_t first, std::size_t count,
                            gpuhost::Random& random) const {
    const std::size_t place = random.below(whole_.size() - count + 1);
    to.write(std::span(&floats_[place], count), first);
    return &whole_[place];
  }

 private:
  std::vector<std::int16_t> whole_;
  std::vector<float> floats_;
};

// Fills the buffers a piece at a time, to need no second copy of the vectors, and returns the sum.
std::int64_t fill(const gpuhost::Buffer<float>& a, const gpuhost::Buffer<float>& b, Factors factors,
                  gpuhost::Random& random) {
  const std::size_t piece = std::min<std::size_t>(a.size(), 1 << 18);
  const Pool pool_a(2 * piece, factors, random);
  const Pool pool_b(2 * piece, factors, random);
  std::int64_t sum = 0;
  for (std::size_t first = 0; first < a.size(); first += piece) {
    const std::size_t count = std::min(piece, a.size() - first);
    const std::int16_t* x = pool_a.write(a, first, count, random);
    const std::int16_t* y = pool_b.write(b, first, count, random);
    for (std::size_t i = 0; i < count; ++i) sum += x[i] * y[i];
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
