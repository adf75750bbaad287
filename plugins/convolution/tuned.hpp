// The tuned convolution.
#pragma once

#include <cstddef>

namespace convolution {

// Both images are aligned to 16 bytes. `filter` is in host memory, and goes with the launch.
void launch_tuned(const float* in, float* out, std::size_t rows, std::size_t columns,
                  const float* filter, int radius);

}  // namespace convolution
