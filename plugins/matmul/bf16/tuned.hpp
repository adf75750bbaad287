// The launcher of the tuned kernel for bf16. It is apart from launch.hpp, which learners are given.
#pragma once

#include <functional>

#include "launch.hpp"

namespace gpuhost {
class Device;
}

namespace matmul::bf16 {

// Call this where the variant allocates. It picks the kernel for this GPU and these sides, takes
// any scratch memory, and returns the launch that is timed.
GPUHOST_NVCC_ONLY std::function<void()> prepare_tuned(gpuhost::Device& device,
                                                      const Product& product);

}  // namespace matmul::bf16
