// What memory allows: the fastest copy and the fastest read, as limits for an exercise to be
// measured against. Each is one line in `describe`, which names the exercise's buffers:
//
//   gpuhost::add_copy_limit(d, &Softmax::x_, &Softmax::y_);
//   gpuhost::add_read_limit(d, &Histogram::values_);
//
// They are verified like any variant, and run on every back end.
#pragma once

#if !defined(__CUDACC__) && !defined(GPUHOST_CPU)
#error "include <gpuhost/limits.hpp> from a .cu file: the others are compiled without CUDA"
#endif

#include <cuda_runtime.h>
#include <gpuhost/description.hpp>
#include <gpuhost/device.hpp>
#include <gpuhost/launch.hpp>
#include <gpuhost/verdict.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

namespace gpuhost {
namespace detail {

// The kernels are templates so that several files of a plugin may include them.

// A thread for every 16 bytes. Short blocks start in the order of their addresses, so the whole GPU
// works on one narrow stretch of memory, which suits DRAM better than a grid-stride loop does.
template <unsigned threads>
__global__ void copy_limit(const unsigned char* from, unsigned char* to, std::size_t bytes) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i < bytes / 16) reinterpret_cast<uint4*>(to)[i] = reinterpret_cast<const uint4*>(from)[i];
  if (i < bytes % 16) to[bytes - 1 - i] = from[bytes - 1 - i];
}

// The blocks' sums prove that everything was read. A thread starts all its loads before it uses
// any, and __ldcs tells the caches that nothing is read again, which gains half a percent.
template <unsigned threads, unsigned loads>
__global__ void read_limit(const unsigned char* from, std::size_t bytes, unsigned* sums) {
  const std::size_t first = std::size_t{blockIdx.x} * threads * loads + threadIdx.x;
  uint4 words[loads] = {};
#pragma unroll
  for (unsigned k = 0; k < loads; ++k) {
    const std::size_t i = first + k * threads;
    if (i < bytes / 16) words[k] = __ldcs(reinterpret_cast<const uint4*>(from) + i);
  }
  unsigned sum = first < bytes % 16 ? from[bytes - 1 - first] : 0;
#pragma unroll
  for (const uint4& word : words) sum += word.x + word.y + word.z + word.w;

  __shared__ unsigned of_warps[threads / 32];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < threads / 32; ++warp) sum += of_warps[warp];
  sums[blockIdx.x] = sum;
}

// What read_limit must leave in `sums`, where a block reads `per_block` bytes.
inline std::vector<unsigned> read_sums(const void* from, std::size_t bytes, std::size_t per_block) {
  const auto* const start = static_cast<const unsigned char*>(from);
  const std::size_t whole = bytes / 16 * 16;
  std::vector<unsigned> sums(Launch::blocks_for(bytes, per_block));
  for (std::size_t first = 0; first < whole; first += per_block) {
    unsigned sum = 0;
    for (std::size_t i = first, end = std::min(first + per_block, whole); i < end; i += 4) {
      unsigned word = 0;
      std::memcpy(&word, start + i, 4);
      sum += word;
    }
    sums[first / per_block] = sum;
  }
  for (std::size_t i = whole; i < bytes; ++i) sums[0] += start[i];
  return sums;
}

}  // namespace detail

// Declares the variant "copy", which copies the input `from` to the output `to`, of the same size.
template <class Class, class T>
Variant add_copy_limit(Description& d, Buffer<T> Class::*from, Buffer<T> Class::*to) {
  const auto copy = [from, to](Class& exercise) {
    if ((exercise.*from).size() != (exercise.*to).size()) {
      throw std::invalid_argument("add_copy_limit needs two buffers of the same size");
    }
    constexpr unsigned threads = 256;
    const std::size_t bytes = (exercise.*from).size() * sizeof(T);
    detail::copy_limit<threads><<<Launch::blocks_for(bytes, 16 * threads), threads>>>(
        reinterpret_cast<const unsigned char*>((exercise.*from).data()),
        reinterpret_cast<unsigned char*>((exercise.*to).data()), bytes);
  };
  return d.variant("copy", "only copies the input, as fast as memory allows")
      .limit()
      .runs(copy)
      .verifies([from, to](Class& exercise, Verdict& verdict) {
        verdict.expect_equal(exercise.*to, exercise.*from);
      })
      .cross_checks([](Class&) {});
}

// Declares the variant "read", which reads the input `from`. It writes none of the exercise's
// buffers, so those that `allocate` asks for must not be outputs: make them `zeroed`, or leave them
// to the other variants' `allocates`.
template <class Class, class T>
Variant add_read_limit(Description& d, Buffer<T> Class::*from) {
  const auto sums = std::make_shared<Buffer<unsigned>>();
  constexpr unsigned threads = 256;
  constexpr unsigned loads = 4;
  constexpr unsigned per_block = 16 * loads * threads;
  const auto allocate = [from, sums](Class& exercise, Device& device) {
    const std::size_t bytes = (exercise.*from).size() * sizeof(T);
    *sums = device.output<unsigned>("sums", Launch::blocks_for(bytes, per_block));
    device.count_bytes(bytes);
  };
  const auto read = [from, sums](Class& exercise) {
    const Buffer<T>& input = exercise.*from;
    detail::read_limit<threads, loads>
        <<<sums->size(), threads>>>(reinterpret_cast<const unsigned char*>(input.data()),
                                    input.size() * sizeof(T), sums->data());
  };
  const auto verify = [from, sums](Class& exercise, Verdict& verdict) {
    const std::vector<T> values = (exercise.*from).read();
    verdict.expect_equal(*sums,
                         detail::read_sums(values.data(), values.size() * sizeof(T), per_block));
  };
  return d.variant("read", "only reads the input, as fast as memory allows")
      .limit()
      .allocates(allocate)
      .runs(read)
      .verifies(verify)
      .cross_checks([](Class&) {});
}

}  // namespace gpuhost
