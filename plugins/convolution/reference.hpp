// The inputs, and their convolution as the host works it out.
#pragma once

#include <gpuhost/matrix_shape.hpp>
#include <gpuhost/random.hpp>

#include <vector>

namespace convolution {

struct Inputs {
  gpuhost::MatrixShape shape;
  int radius = 0;
  std::vector<float> image, filter;

  int side() const { return 2 * radius + 1; }
};

// Whole numbers, so small that every sum is exact in a float, in any order. No pixel or weight is
// 0, no two weights are equal, and no two pixels near each other are. So a product that is dropped,
// or is made with a wrong neighbour or weight, changes its sum.
std::vector<float> whole_image(gpuhost::MatrixShape shape, gpuhost::Random random);
std::vector<float> whole_filter(int side, gpuhost::Random random);

// Each sum is made in double, and then rounded to float.
std::vector<float> convolved(const Inputs& inputs);

// For each pixel, the most by which a sum that is made in float may differ from that.
std::vector<float> rounding_bounds(Inputs inputs);

}  // namespace convolution
