// The three matrices on the device, in float or in bf16, and all that depends on their type.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/parallel.hpp>
#include <gpuhost/verdict.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

#include "reference.hpp"

#ifndef GPUHOST_CPU
#include <cuda_bf16.h>
#endif

namespace matmul {

// `Product` is what this type's kernels take.
template <class T, class Product>
class Matrices {
 public:
  void allocate(gpuhost::Device& device, const Factors& f, const ExactProduct& exact) {
    a_ = device.input("a", in_type(f.a, f.k), {f.m, f.k});
    b_ = device.input("b", b_of(f), {is_float ? f.k : f.n, is_float ? f.n : f.k});
    c_ = device.output<T>("c", {f.m, f.n});
    exact_c_ = device.reference("exact c", in_type(exact.c, f.n));
    p_ = {a_.data(), b_.data(), c_.data(), f.m, f.n, f.k};
    using gpuhost::Arithmetic;
    device.count_flops(2 * f.m * f.n * f.k, is_float ? Arithmetic::fp32 : Arithmetic::tensor);
  }

  const Product& product() const { return p_; }

  // Each element has its own allowance. Comparing c with a corrected copy of itself applies those,
  // and still lets gpuhost name the pattern of the wrong elements.
  void verify(gpuhost::Verdict& verdict, const Reference& reference, gpuhost::OutputArray& result) {
    std::vector<T> c = c_.read();
    const auto correct = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) c[i] = reference.corrected(i, c[i]);
    };
    gpuhost::parallel_for(c.size(), correct, 65'536);
    if (verdict.expect_close(c_, c, {})) result.keep(c_, {{p_.m, p_.n}});
  }

  void cross_check(gpuhost::Trial& trial, const ExactProduct& exact) {
    a_.write(in_type(exact.factors.a, p_.k));
    b_.write(b_of(exact.factors));
    trial.run("whole numbers");
    trial.expect_close(c_, exact_c_, {});
  }

 private:
  static constexpr bool is_float = std::is_same_v<T, float>;

  // Floats are passed on as they are, without a copy.
  static decltype(auto) in_type(const std::vector<float>& values, std::size_t columns) {
    if constexpr (is_float) {
      return values;
    } else {
      const auto element = [&](std::size_t i, std::size_t j) { return values[i * columns + j]; };
      return matrix_of<T>(values.size() / columns, columns, element);
    }
  }

  // Tensor cores want both factors contiguous along k, so in bf16 b becomes n rows of k.
  static decltype(auto) b_of(const Factors& f) {
    if constexpr (is_float) {
      return (f.b);
    } else {
      return matrix_of<T>(f.n, f.k, [&](std::size_t j, std::size_t i) { return f.b[i * f.n + j]; });
    }
  }

  gpuhost::Buffer<T> a_, b_, c_, exact_c_;
  Product p_{};
};

}  // namespace matmul
