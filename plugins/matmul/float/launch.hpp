// The launcher of the tuned kernel for float.
#pragma once

#include <gpuhost/variant.hpp>

#include <functional>
#include <string>

struct Product;

namespace gpuhost {
class Device;
}

namespace matmul {

// Call this where the variant allocates. It takes any scratch memory, and returns the launch that
// is timed. `tile` names a shape of tile, or is "auto" for the one that suits these sides.
GPUHOST_NVCC_ONLY std::function<void()> prepare_tuned(gpuhost::Device& device, const Product& p,
                                                      const std::string& tile);

}  // namespace matmul
