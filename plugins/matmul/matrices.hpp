// The three matrices on the device, in either type. The host works in float and row by row, and
// this class converts.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/result_file.hpp>
#include <gpuhost/verdict.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "verify/factors.hpp"

namespace matmul {

class Matrices {
 public:
  Matrices() = default;
  // Tensor cores want both factors contiguous along k, so in bf16 b becomes n rows of k.
  Matrices(gpuhost::Device& device, const Factors& factors);

  // For kernels. `P` is the Product of this type.
  template <class P>
  P product() const {
    using Element = std::remove_pointer_t<decltype(P::c)>;
    const auto& [a, b, c] = std::get<Buffers<Element>>(buffers_);
    return {a.data(), b.data(), c.data(), m_, n_, k_};
  }

  void verify(gpuhost::Verdict& verdict, const Reference& reference,
              gpuhost::ResultFile& result) const;
  void cross_check(gpuhost::Trial& trial, const ExactProduct& exact) const;

 private:
  template <class T>
  struct Buffers {
    gpuhost::Buffer<T> a, b, c;
  };

  template <class Use>
  void with_buffers(const Use& use) const;

  std::size_t m_ = 0, n_ = 0, k_ = 0;
  bool is_bf16_ = false;
  std::tuple<Buffers<float>, Buffers<__nv_bfloat16>> buffers_;  // one of them is empty
};

}  // namespace matmul
