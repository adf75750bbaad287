// What the tests of the libraries share. They use NVIDIA's headers and nothing of the stand-ins, so
// the same program checks the real libraries on a GPU: see tests/libraries/README.md.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

#include <vector>

namespace gpuhost {

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    REQUIRE(cudaMalloc(&data_, bytes()) == cudaSuccess);
    REQUIRE(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice) == cudaSuccess);
  }
  DeviceArray(std::initializer_list<T> values) : DeviceArray(std::vector<T>(values)) {}
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return static_cast<T*>(data_); }

  std::vector<T> values() const {
    std::vector<T> copy(count_);
    REQUIRE(cudaMemcpy(copy.data(), data_, bytes(), cudaMemcpyDeviceToHost) == cudaSuccess);
    return copy;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(T); }

  void* data_ = nullptr;
  std::size_t count_;
};

using Floats = std::vector<float>;
using Doubles = std::vector<double>;
inline constexpr cublasStatus_t ok = CUBLAS_STATUS_SUCCESS;
inline constexpr cublasOperation_t plain = CUBLAS_OP_N;
inline constexpr cublasOperation_t transposed = CUBLAS_OP_T;
inline constexpr float one = 1, zero = 0;

struct Blas {
  Blas() { REQUIRE(cublasCreate(&handle) == ok); }
  ~Blas() { cublasDestroy(handle); }

  cublasHandle_t handle = nullptr;
};

// Whole numbers so small that their sums of products are exact in every type and order.
inline Floats small_numbers(Random& random, std::size_t count) {
  const std::vector<int> numbers = random.integers<int>(count, -3, 3);
  return {numbers.begin(), numbers.end()};
}

}  // namespace gpuhost

template <class T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    String text;
    for (std::size_t i = 0; i < values.size() && i < 12; ++i) {
      text += toString(values[i]) + String(" ");
    }
    return text;
  }
};
