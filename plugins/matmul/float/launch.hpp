// The tuned kernel for float, and the limit that it is measured against.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/library.hpp>
#include <gpuhost/verdict.hpp>

#include <cstddef>
#include <functional>
#include <string>

struct Product;

namespace matmul {

// Call this where the variant allocates. It takes any scratch memory, and returns the launch that
// is timed. `tile` names a shape of tile, or is "auto" for the one that suits these sides.
GPUHOST_GPU_ONLY std::function<void()> prepare_tuned(gpuhost::Device& device, const Product& p,
                                                     const std::string& tile);

// Makes about `count` multiply-adds, and nothing else.
class MultiplyAdds {
 public:
  MultiplyAdds() = default;
  MultiplyAdds(gpuhost::Device& device, std::size_t count);

  void launch() const;
  void verify(gpuhost::Verdict& verdict) const;

 private:
  unsigned rounds_ = 0;
  gpuhost::Buffer<float> counts_;
};

}  // namespace matmul
