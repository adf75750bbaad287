// Makes the two tests of a product. Neither takes the host m * n * k steps, unless the factors are
// a user's, and yet both judge every element.
#include "reference.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/random.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace matmul {
namespace {

// The nearest value of the factors' type, or the even one of two.
float in_type(const Factors& f, float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return f.is_bf16 ? std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000) : value;
}

// A whole number of exactly so many bits, with either sign. It depends on nothing but the key.
float whole_number(std::uint64_t key, int bits) {
  const std::uint64_t random = gpuhost::Random(key).next();
  const auto size = static_cast<int>((random >> (64 - bits)) | (1U << (bits - 1)));
  return static_cast<float>(size * (1 - 2 * static_cast<int>(random & 1)));
}

}  // namespace

float Reference::corrected(std::size_t element, float got) const {
  const std::size_t like = element % sums.size();
  return std::abs(got - sums[like]) <= allowances[like] ? got : static_cast<float>(sums[like]);
}

Reference reference_for(Factors& f, std::uint64_t seed) {
  std::size_t rows = f.m;
  double reach = 1;  // the share of its terms' sizes that a partial sum can reach
  if (f.a.empty()) {
    // In a large product the rows of a repeat, and so do those of c. Their number is odd, so that
    // the repetition never falls in step with a kernel's tiles.
    rows = std::min(f.m, std::max<std::size_t>(31, (1 << 26) / f.n / f.k) | 1);
    reach = std::min(1.0, 8 / std::sqrt(f.k));  // terms with random signs mostly cancel
    gpuhost::Random random(seed);
    f.a = random.floats(rows * f.k, -1, 1);
    f.b = random.floats(f.k * f.n, -1, 1);
  }
  f.a = matrix_of<float>(f.m, f.k, [&](std::size_t row, std::size_t i) {
    return in_type(f, f.a[row % rows * f.k + i]);
  });
  for (float& value : f.b) value = in_type(f, value);

  std::vector<double> sums(rows * f.n);
  std::vector<double> sizes(rows * f.n);
  gpuhost::parallel_for(rows, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first * f.k; i < end * f.k; ++i) {
      const double a = f.a[i];
      const float* const b = &f.b[i % f.k * f.n];
      for (std::size_t j = 0, element = i / f.k * f.n; j < f.n; ++j, ++element) {
        sums[element] += a * b[j];
        sizes[element] += std::abs(a * b[j]);
      }
    }
  });

  // A term passes through at most k + 1 roundings. Tensor cores cut their sums off, which loses
  // twice as much as rounding does, and a bf16 result is rounded once more, to 8 bits.
  const auto roundings = static_cast<double>(f.k + 1);
  const double share = reach * std::expm1(roundings * (f.is_bf16 ? 0x1p-23 : 0x1p-24));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (!(sizes[i] < 3e38)) {
      throw gpuhost::InputError(
          "the sums in the product of --input-a and --input-b could pass 3e+38, where a float "
          "ends; scale the matrices down");
    }
    const double in_sum = share * sizes[i] + roundings * std::numeric_limits<float>::min();
    sizes[i] = in_sum + (f.is_bf16 ? 0x1p-8 * (std::abs(sums[i]) + in_sum) : 0);
  }
  return {std::move(sums), std::move(sizes)};
}

// In a long sum of real numbers, one lost term hides among the rounding errors. Here all terms but
// eight come in pairs that cancel, at random places along k, so the right result takes only eight
// multiply-adds an element. No term is near zero, so a kernel that drops one, repeats one or takes
// a factor from the wrong place leaves its partner standing.
ExactProduct exact_product_like(const Factors& factors, std::uint64_t seed) {
  Factors f{factors.m, factors.n, factors.k, factors.is_bf16, {}, {}};
  gpuhost::Random random(seed);

  // Term i has the rank ranks[i]. The first ranks stand alone, and the others pair up in order.
  std::vector<std::uint32_t> ranks(f.k);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (std::size_t i = f.k; i > 1; --i) std::swap(ranks[i - 1], ranks[random.below(i)]);
  const std::size_t alone = std::min<std::size_t>(f.k, 8 - f.k % 2);

  // A float holds whole numbers up to 2^24. The pairs' partial sums, which stay within 8 sqrt(k)
  // terms, get half of that range, and the lone terms get the other half. In float, each of those
  // has a factor of 13 bits, which shows a kernel that computes in TF32 with its 11.
  const auto bits = static_cast<int>(std::min(7.0, 10 - std::log2(f.k) / 4));
  const auto factor = [&](std::uint64_t key, std::size_t rank, bool is_b) {
    if (rank < alone) return whole_number(key + rank, !f.is_bf16 && rank % 2 == is_b ? 13 : bits);
    const bool is_second = (rank - alone) % 2 == 1;
    return whole_number(key + rank - is_second, bits) * (is_b && is_second ? -1.0F : 1.0F);
  };
  f.a = matrix_of<float>(f.m, f.k, [&, key = random.next()](std::size_t row, std::size_t i) {
    return factor(key + row * f.k, ranks[i], false);
  });
  f.b = matrix_of<float>(f.k, f.n, [&, key = random.next()](std::size_t i, std::size_t column) {
    return factor(key + column * f.k, ranks[i], true);
  });

  std::vector<std::size_t> lone_terms;
  for (std::size_t i = 0; i < f.k; ++i) {
    if (ranks[i] < alone) lone_terms.push_back(i);
  }
  std::vector<float> c = matrix_of<float>(f.m, f.n, [&](std::size_t row, std::size_t column) {
    float sum = 0;
    for (const std::size_t i : lone_terms) sum += f.a[row * f.k + i] * f.b[i * f.n + column];
    return in_type(f, sum);
  });
  return {std::move(f), std::move(c)};
}

}  // namespace matmul
