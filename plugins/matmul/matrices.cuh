// The three matrices on the device, in float or in bf16, and all that depends on their type.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/result_file.hpp>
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
  void allocate(gpuhost::Device& device, const Factors& f) {
    a_ = device.input("a", a_of(f), {f.m, f.k});
    b_ = device.input("b", b_of(f), {is_float ? f.k : f.n, is_float ? f.n : f.k});
    c_ = device.output<T>("c", {f.m, f.n});
    p_ = {a_.data(), b_.data(), c_.data(), f.m, f.n, f.k};
    using gpuhost::Arithmetic;
    device.count_flops(2 * f.m * f.n * f.k, is_float ? Arithmetic::fp32 : Arithmetic::tensor);
  }

  const Product& product() const { return p_; }

  // Each element has its own allowance. Comparing c with a corrected copy of itself applies those,
  // and still lets gpuhost name the pattern of the wrong elements.
  void verify(gpuhost::Verdict& verdict, const Reference& reference, gpuhost::ResultFile& result) {
    const auto corrected = [&, c = c_.read()](std::size_t row, std::size_t column) {
      return reference.corrected(row * p_.n + column, c[row * p_.n + column]);
    };
    if (verdict.expect_close(c_, matrix_of<float>(p_.m, p_.n, corrected), {})) {
      result.keep(c_, {{p_.m, p_.n}});
    }
  }

  void cross_check(gpuhost::Trial& trial, const ExactProduct& exact) {
    a_.write(a_of(exact.factors));
    b_.write(b_of(exact.factors));
    trial.run("whole numbers");
    trial.expect_close(c_, exact.c, {});
  }

 private:
  static constexpr bool is_float = std::is_same_v<T, float>;

  static std::vector<T> a_of(const Factors& f) { return {f.a.begin(), f.a.end()}; }

  // Tensor cores want both factors contiguous along k, so in bf16 b becomes n rows of k.
  static std::vector<T> b_of(const Factors& f) {
    if (is_float) return {f.b.begin(), f.b.end()};
    return matrix_of<T>(f.n, f.k, [&](std::size_t j, std::size_t i) { return f.b[i * f.n + j]; });
  }

  gpuhost::Buffer<T> a_, b_, c_;
  Product p_{};
};

}  // namespace matmul
