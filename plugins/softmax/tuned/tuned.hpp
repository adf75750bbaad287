// The tuned softmax: choose a layout once for a shape, and then launch it.
#pragma once

#include <gpuhost/device_info.hpp>
#include <gpuhost/matrix_shape.hpp>

#include <cstddef>

namespace softmax {

// Of some logits: their maximum, and the sum of exp(logit - maximum).
struct alignas(8) Partial {
  float max;
  float sum;
};

// How the rows are shared out among threads.
struct Layout {
  enum class Kernel { tiny, lanes, block, cluster, two_passes };

  Kernel kernel = Kernel::tiny;
  unsigned quads = 0;        // loads of four floats that a thread holds
  unsigned threads = 0;      // that share a row, or a piece of one
  unsigned pieces = 1;       // blocks that share a row
  std::size_t partials = 0;  // that the launch needs as scratch
};

Layout tuned_layout(gpuhost::MatrixShape shape, const gpuhost::DeviceInfo& device);

// x and y are aligned to 16 bytes.
void launch_tuned(const float* x, float* y, gpuhost::MatrixShape shape, const Layout& layout,
                  Partial* partials);

}  // namespace softmax
