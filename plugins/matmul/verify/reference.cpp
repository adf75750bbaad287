// The first test of a product: on the timed inputs, every element is within rounding of a sum that
// was made in double.
#include <gpuhost/error.hpp>
#include <gpuhost/parallel.hpp>
#include <gpuhost/random.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "factors.hpp"

namespace matmul {
namespace {

void round_to_type(Factors& f) {
  if (!f.is_bf16) return;
  for (float& value : f.a) value = round_to_bf16(value);
  for (float& value : f.b) value = round_to_bf16(value);
}

// The first rows of a * b. It is worked out in patches that stay in a core's cache.
std::vector<double> multiply(const Factors& f, std::size_t rows) {
  constexpr std::size_t high = 32;
  constexpr std::size_t wide = 128;
  const std::size_t across = (f.n + wide - 1) / wide;
  std::vector<double> c(rows * f.n);
  const auto work_out = [&](std::size_t patch) {
    const std::size_t top = patch / across * high;
    const std::size_t left = patch % across * wide;
    const std::size_t height = std::min(high, rows - top);
    const std::size_t width = std::min(wide, f.n - left);
    double sums[high][wide] = {};
    double b[wide];
    for (std::size_t i = 0; i < f.k; ++i) {
      std::copy_n(&f.b[i * f.n + left], width, b);
      for (std::size_t row = 0; row < height; ++row) {
        const double a = f.a[(top + row) * f.k + i];
        for (std::size_t column = 0; column < width; ++column) sums[row][column] += a * b[column];
      }
    }
    for (std::size_t row = 0; row < height; ++row) {
      std::copy_n(sums[row], width, &c[(top + row) * f.n + left]);
    }
  };
  gpuhost::parallel_for((rows + high - 1) / high * across, [&](std::size_t first, std::size_t end) {
    for (std::size_t patch = first; patch < end; ++patch) work_out(patch);
  });
  return c;
}

}  // namespace

float round_to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
}

// No sum of terms is larger than the norm of the row times the norm of the column. `largest_sum` is
// the share of that which a partial sum can reach.
Reference::Reference(const Factors& f, std::size_t rows, double largest_sum)
    : n_(f.n), products_(multiply(f, rows)), row_norms_(rows), column_norms_(f.n) {
  for (std::size_t i = 0; i < f.k; ++i) {
    for (std::size_t row = 0; row < rows; ++row) row_norms_[row] += std::pow(f.a[row * f.k + i], 2);
    for (std::size_t j = 0; j < f.n; ++j) column_norms_[j] += std::pow(f.b[i * f.n + j], 2);
  }
  for (double& norm : row_norms_) norm = std::sqrt(norm);
  for (double& norm : column_norms_) norm = std::sqrt(norm);

  // A term passes through at most k + 1 roundings. Tensor cores cut their sums off, which loses
  // twice as much as rounding does, and a bf16 result is rounded once more, to 8 bits.
  const auto roundings = static_cast<double>(f.k + 1);
  of_norms_ = largest_sum * std::expm1(roundings * (f.is_bf16 ? 0x1p-23 : 0x1p-24));
  of_value_ = f.is_bf16 ? 0x1p-8 : 0;
  of_underflow_ = roundings * std::numeric_limits<float>::min();
}

Reference Reference::of(Factors& f) {
  round_to_type(f);
  Reference reference(f, f.m, 1);
  const double largest = *std::ranges::max_element(reference.row_norms_) *
                         *std::ranges::max_element(reference.column_norms_);
  if (!(largest < 3e38)) {
    throw gpuhost::InputError(
        "the sums in the product of --input-a and --input-b could pass 3e+38, where a float ends; "
        "scale the matrices down");
  }
  return reference;
}

Reference Reference::of_random(Factors& f, std::uint64_t seed) {
  // An odd number of rows, so that the repetition never falls in step with a kernel's tiles.
  constexpr std::size_t quick_terms = 1 << 28;
  const std::size_t rows = std::min(f.m, std::max<std::size_t>(31, quick_terms / f.n / f.k) | 1);

  gpuhost::Random random(seed);
  f.a = random.floats(rows * f.k, -1, 1);
  f.b = random.floats(f.k * f.n, -1, 1);
  round_to_type(f);
  f.a.resize(f.m * f.k);
  for (std::size_t i = rows * f.k; i < f.a.size(); ++i) f.a[i] = f.a[i - rows * f.k];

  // Terms with random signs mostly cancel: their sum stays within 8 standard deviations.
  return {f, rows, std::min(1.0, 8 / std::sqrt(f.k))};
}

void Reference::correct(std::vector<float>& c) const {
  gpuhost::parallel_for(c.size() / n_, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      const std::size_t like = row % row_norms_.size();
      for (std::size_t column = 0; column < n_; ++column) {
        const double right = products_[like * n_ + column];
        const double in_sum = of_norms_ * row_norms_[like] * column_norms_[column] + of_underflow_;
        const double allowed = in_sum + of_value_ * (std::abs(right) + in_sum);
        float& got = c[row * n_ + column];
        if (!(std::abs(got - right) <= allowed)) got = static_cast<float>(right);
      }
    }
  });
}

}  // namespace matmul
