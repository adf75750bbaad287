// The inputs and the expected result, made on all the host's cores.
#include "reference.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "filter.hpp"

namespace convolution {

// The largest filter's weights of one sign add up to 1 + 2 + ... + 61 at most, and the largest
// pixel is 31 * 37 * 7. Their product is under 2^24, where a float stops holding every integer.
static_assert(max_side <= 11);

std::vector<float> whole_image(gpuhost::MatrixShape shape, gpuhost::Random random) {
  const std::uint64_t seed = random.next();
  std::vector<float> image(shape.count());
  gpuhost::parallel_for(shape.rows, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      gpuhost::Random noise(seed + row);
      // The first terms differ within any 31 x 37 pixels. The last keeps that from repeating.
      for (std::size_t column = 0; column < shape.columns; ++column) {
        const int pixel = 1 + row % 31 * 37 + column % 37 + 31 * 37 * noise.below(7);
        image[row * shape.columns + column] = pixel;
      }
    }
  });
  return image;
}

// 1, -1, 2, -2 and so on, shuffled.
std::vector<float> whole_filter(int side, gpuhost::Random random) {
  std::vector<float> filter;
  for (int i = 0; i < side * side; ++i) {
    const int size = i / 2 + 1;
    filter.push_back(i % 2 == 0 ? size : -size);
    std::swap(filter.back(), filter[random.below(filter.size())]);
  }
  return filter;
}

std::vector<float> convolved(const Inputs& inputs) {
  const std::int64_t rows = inputs.shape.rows;
  const std::int64_t columns = inputs.shape.columns;
  const int radius = inputs.radius;
  std::vector<float> result(inputs.image.size());
  gpuhost::parallel_for(rows, [&](std::int64_t first, std::int64_t end) {
    std::vector<double> sums;
    for (std::int64_t row = first; row < end; ++row) {
      sums.assign(columns, 0);
      // One weight at a time for the whole row, which is a loop that the compiler vectorises.
      for (int i = -radius; i <= radius; ++i) {
        if (row + i < 0 || row + i >= rows) continue;
        const float* const pixels = &inputs.image[(row + i) * columns];
        for (int j = -radius; j <= radius; ++j) {
          const double weight = inputs.filter[(i + radius) * inputs.side() + j + radius];
          const std::int64_t stop = columns - std::max(j, 0);
          for (std::int64_t c = std::max(-j, 0); c < stop; ++c) sums[c] += weight * pixels[c + j];
        }
      }
      std::copy(sums.begin(), sums.end(), &result[row * columns]);
    }
  });
  return result;
}

// A product is rounded at most once for each weight, and the expected value once more. Each time
// the error is up to 2^-24 of the sum of the products' sizes, or the smallest float near zero.
std::vector<float> rounding_bounds(Inputs inputs) {
  for (float& pixel : inputs.image) pixel = std::abs(pixel);
  for (float& weight : inputs.filter) weight = std::abs(weight);
  const float roundings = inputs.filter.size() + 2;  // with one to spare for errors of errors
  std::vector<float> bounds = convolved(inputs);
  for (float& bound : bounds) {
    if (std::isinf(bound)) {
      throw gpuhost::InputError(
          "the products for one pixel add up to more than 3.4e+38, where a float ends; scale the "
          "image or the filter down");
    }
    bound = roundings * (0x1p-24F * bound + std::numeric_limits<float>::denorm_min());
  }
  return bounds;
}

}  // namespace convolution
