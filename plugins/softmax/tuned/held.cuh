// What the tuned kernels share: a stretch of a row that a team of threads holds in registers, and
// the merging of maxima and sums.
#pragma once

#include <cuda_runtime.h>

#include <cfloat>
#include <cmath>
#include <cstddef>

#include "tuned.hpp"

namespace softmax {

// The partial of no logits. Its maximum is not minus infinity, which minus itself would be NaN.
__device__ inline Partial nothing() { return {-FLT_MAX, 0}; }

// Two instructions. __expf spends three more on results below 1e-38, which this rounds to 0.
__device__ inline float fast_exp(float x) {
#ifdef GPUHOST_CPU
  return expf(x);
#else
  float power = x * 1.442695041F;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return power;
#endif
}

// These two work within groups of `lanes` neighbouring lanes, a power of two, and give every lane
// its group's result. The loops count steps, since nvcc does not always unroll one that halves the
// offset, and rows of 2 then take over twice as long.
__device__ inline float group_max(float value, unsigned lanes) {
#pragma unroll
  for (unsigned step = 0; step < 5; ++step) {
    const unsigned offset = 1U << step;
    if (offset < lanes) value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
  }
  return value;
}

__device__ inline float group_sum(float value, unsigned lanes) {
#pragma unroll
  for (unsigned step = 0; step < 5; ++step) {
    const unsigned offset = 1U << step;
    if (offset < lanes) value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// Partials merge as in the rung `online`: each sum is first brought to the common maximum.
__device__ inline Partial merge(Partial a, Partial b) {
  const float max = fmaxf(a.max, b.max);
  return {max, a.sum * fast_exp(a.max - max) + b.sum * fast_exp(b.max - max)};
}

__device__ inline Partial merge_lanes(Partial own) {
  const float max = group_max(own.max, 32);
  return {max, group_sum(own.sum * fast_exp(own.max - max), 32)};
}

// Merges up to 32. Every warp does so for itself, which saves a barrier to hand the result on.
__device__ inline Partial merge_array(const Partial* partials, unsigned count) {
  const unsigned lane = threadIdx.x % 32;
  return merge_lanes(lane < count ? partials[lane] : nothing());
}

// From each warp's partial to the block's. A kernel may call it only once.
__device__ inline Partial merge_warps(Partial of_warp) {
  __shared__ Partial warps[32];
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = of_warp;
  __syncthreads();
  return merge_array(warps, blockDim.x / 32);
}

// One thread's part of the `length` elements from `start` on. The threads along x share them.
//
// A load of 16 bytes must be aligned, but a row of 50,257 floats may start anywhere. So the stretch
// is a head up to the first multiple of `alignment` floats, a body of quads, and a tail. The first
// threads take a float each of head and tail, so a team needs `alignment` + 2 threads for those.
//
// A whole block can afford an alignment of 32 floats. Each request of a warp then covers whole
// lines of the cache, which gains 1% on rows of odd length.
template <unsigned quads, unsigned alignment = 32>
class Held {
 public:
  // Every load starts before any is used, so a thread waits for memory only once. What lies past
  // the end is minus infinity, which changes neither the maximum nor the sum.
  __device__ Held(const float* x, std::size_t start, unsigned length)
      : start_(start),
        length_(length),
        head_(min(length, static_cast<unsigned>(0 - start) % alignment)),
        body_((length - head_) / 4) {
    const auto* const body = reinterpret_cast<const float4*>(x + start + head_);
#pragma unroll
    for (unsigned k = 0; k < quads; ++k) {
      float4 quad{-INFINITY, -INFINITY, -INFINITY, -INFINITY};
      if (quad_index(k) < body_) quad = body[quad_index(k)];
      values_[4 * k] = quad.x;
      values_[4 * k + 1] = quad.y;
      values_[4 * k + 2] = quad.z;
      values_[4 * k + 3] = quad.w;
    }
    values_[edge] = edge_index() < length ? x[start + edge_index()] : -INFINITY;
  }

  // Replaces each logit by its exponential, so that `store` need not take that again. It subtracts
  // the maximum of `lanes` lanes, which is known without a barrier, and returns their partial.
  __device__ Partial exponentiate(unsigned lanes) {
#pragma unroll
    for (unsigned i = 0; i <= edge; ++i) max_ = fmaxf(max_, values_[i]);
    max_ = group_max(max_, lanes);
    float sum = 0;
#pragma unroll
    for (unsigned i = 0; i <= edge; ++i) {
      values_[i] = fast_exp(values_[i] - max_);
      sum += values_[i];
    }
    return {max_, group_sum(sum, lanes)};
  }

  // One factor both brings the exponentials to the row's maximum and divides them by its sum.
  __device__ void store(float* y, Partial row) const {
    const float scale = __fdividef(fast_exp(max_ - row.max), row.sum);
    auto* const body = reinterpret_cast<float4*>(y + start_ + head_);
#pragma unroll
    for (unsigned k = 0; k < quads; ++k) {
      const float4 quad{values_[4 * k] * scale, values_[4 * k + 1] * scale,
                        values_[4 * k + 2] * scale, values_[4 * k + 3] * scale};
      if (quad_index(k) < body_) body[quad_index(k)] = quad;
    }
    if (edge_index() < length_) y[start_ + edge_index()] = values_[edge] * scale;
  }

 private:
  static constexpr unsigned edge = 4 * quads;  // the place of the float from the head or the tail

  __device__ static unsigned quad_index(unsigned k) { return threadIdx.x + k * blockDim.x; }
  __device__ unsigned edge_index() const {
    return threadIdx.x < head_ ? threadIdx.x : threadIdx.x + 4 * body_;
  }

  std::size_t start_;
  unsigned length_;
  unsigned head_;  // in floats
  unsigned body_;  // in quads
  float max_ = -FLT_MAX;
  float values_[edge + 1];
};

}  // namespace softmax
