// The softmax on the host, and the inputs and tolerances by which a variant is judged.
#include "reference.hpp"

#include <fmt/core.h>
#include <gpuhost/parallel.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace softmax {
namespace {

// A GPU may round to 0 what is too small for a normal float, so the reference does too.
constexpr double negligible = 2.0 * FLT_MIN;

// A logit this far below its row's largest adds exactly 0 to a sum of floats.
constexpr float far = 200;

// `Real` is the type that the exponentials are taken in.
template <class Real>
void softmax_rows(const float* x, float* y, std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row, x += columns, y += columns) {
    const Real max = *std::max_element(x, x + columns);
    double sum = 0;
    for (std::size_t i = 0; i < columns; ++i) {
      y[i] = static_cast<float>(std::exp(x[i] - max));
      sum += y[i];
    }
    for (std::size_t i = 0; i < columns; ++i) {
      y[i] = y[i] < negligible * sum ? 0 : static_cast<float>(y[i] / sum);
    }
  }
}

}  // namespace

void serial_softmax(const float* x, float* y, gpuhost::MatrixShape shape) {
  softmax_rows<float>(x, y, shape.rows, shape.columns);
}

Example::Example(std::vector<float> logits, gpuhost::MatrixShape shape)
    : x(std::move(logits)), y(x.size()) {
  gpuhost::parallel_for(shape.rows, [&](std::size_t first, std::size_t end) {
    const std::size_t start = first * shape.columns;
    softmax_rows<double>(&x[start], &y[start], end - first, shape.columns);
  });
}

// In units of 2^-24, which is one rounding: x - max may be as low as -87, where its rounding costs
// 64 and __expf 210 more. Summing a row in float costs up to 1 for each column. That part is
// capped, or a very long row would pass with any sum.
gpuhost::Tolerance tolerance(std::size_t columns) {
  const double roundings = 512 + std::min(static_cast<double>(columns), 16'384.0);
  return {.absolute = 1.01 * negligible, .relative = roundings * 0x1p-24};
}

std::vector<float> large_logits(gpuhost::Random random, gpuhost::MatrixShape shape) {
  std::vector<float> x = random.floats(shape.count(), -60, 0);
  for (std::size_t row = 0; row < shape.rows; ++row) {
    float* const logits = &x[row * shape.columns];
    const float level = row % 4 < 2 ? 10'000 : -10'000;
    for (std::size_t i = 0; i < shape.columns; ++i) logits[i] += level;
    // A maximum that misses this one overflows. Its place moves inwards from both ends in turn.
    const std::size_t inwards = row / 4 % shape.columns;
    if (row % 2 == 1) logits[row % 4 == 1 ? shape.columns - 1 - inwards : inwards] = level + far;
  }
  return x;
}

// Each of `count` equal logits adds exactly 1 to the sum, in any order, so its output is 1 / count.
// One that is dropped, or added twice, changes that by a part in `count`. A float shows such a
// change only up to about 2^20, so a longer row takes several runs, each on its own stretch.
void check_equal_logits(gpuhost::Trial& trial, const gpuhost::Buffer<float>& x,
                        const gpuhost::Buffer<float>& y, gpuhost::MatrixShape shape) {
  constexpr std::size_t longest = 1 << 20;
  constexpr float level = -10'000;
  if (shape.columns > longest) x.write(std::vector<float>(shape.count(), level - far));
  for (std::size_t first = 0; first < shape.columns; first += longest) {
    const std::size_t count = std::min(longest, shape.columns - first);
    // Only the stretch is written and read. Where it is the whole row, all rows go at once.
    const std::size_t length = count == shape.columns ? shape.count() : count;
    const std::size_t step = std::max(length, shape.columns);
    const auto fill = [&](float logit) {
      const std::vector<float> logits(length, logit);
      for (std::size_t start = first; start < x.size(); start += step) x.write(logits, start);
    };
    fill(level);
    trial.run(fmt::format("equal logits in columns {} to {}", first, first + count - 1));

    const double share = 1 / static_cast<double>(count);
    const gpuhost::Tolerance allowed{.relative = std::min(share / 2, tolerance(count).relative)};
    for (std::size_t start = first; start < y.size(); start += step) {
      const std::vector<float> got = y.read(start, length);
      const auto worst =
          std::ranges::max_element(got, {}, [&](float p) { return std::abs(p - share); });
      const std::size_t at = start + (worst - got.begin());
      const auto name = fmt::format("y[row {}][column {}]", at / shape.columns, at % shape.columns);
      if (!trial.expect_close(name, *worst, share, allowed)) return;
    }
    if (first + count < shape.columns) fill(level - far);
  }
}

}  // namespace softmax
