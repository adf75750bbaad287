// Copies the factors from global to shared memory, one step along k at a time. From sm_80 on the
// copies are asynchronous: they need no registers, and the thread goes on multiplying meanwhile.
//
// A copy from beyond an edge writes zeros and reads nothing. So the main loop has no branch, and
// the compiler can spread the copies among the multiply-adds.
#pragma once

#include <gpuhost/ptx.hpp>

#include <cstddef>

#include "../kernels.cuh"
#include "tile.cuh"

namespace matmul {

using gpuhost::shared_address;

__device__ inline void copy_four(float* to, const float* from, bool is_inside) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred outside; setp.eq.u32 outside, %2, 0;"
      "  cp.async.cg.shared.global [%0], [%1], 16, outside; }" ::"r"(shared_address(to)),
      "l"(from), "r"(int{is_inside})
      : "memory");
#else
  *reinterpret_cast<float4*>(to) = is_inside ? *reinterpret_cast<const float4*>(from) : float4{};
#endif
}

// The L2 cache is asked for the whole line of 128 bytes, since the next step needs the rest of it.
__device__ inline void copy_one(float* to, const float* from, bool is_inside) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred outside; setp.eq.u32 outside, %2, 0;"
      "  cp.async.ca.shared.global.L2::128B [%0], [%1], 4, outside; }" ::"r"(shared_address(to)),
      "l"(from), "r"(int{is_inside})
      : "memory");
#else
  *to = is_inside ? *from : 0;
#endif
}

// Waits for this thread's copies, all but those of the latest few steps.
template <int latest>
__device__ inline void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(latest) : "memory");
#endif
}

// One step's factors in shared memory. a is transposed, so that one read of 16 bytes brings a term
// of four rows. Where the copies do the transposing, 4 spare floats spread them over all the banks.
template <class T>
struct alignas(16) Stage {
  float a[T::depth][T::rows + (T::is_packed ? 0 : 4)];
  float b[T::depth][T::columns];
};

// The main loop counts in bytes, which saves it the instructions that would scale an index.
template <class T>
__device__ inline T* bytes_after(T* pointer, std::size_t bytes) {
  return reinterpret_cast<T*>(const_cast<char*>(reinterpret_cast<const char*>(pointer)) + bytes);
}

// One factor as the kernel reads it: the product's own, or its packed copy.
struct Source {
  const float* values;
  std::size_t stride;  // from one row to the next
  std::size_t step;    // in bytes, from one step to the next
};

// A thread's share of the copying. With `is_aligned`, the rows of b allow copies of 16 bytes.
template <class T, bool is_aligned>
class Copier {
 public:
  __device__ Copier(const Product& p, const Source& a, const Source& b, const Job& job)
      : a_(a), b_(b) {
    const std::size_t first = std::size_t{T::depth} * job.first_step;
    terms_left_ = static_cast<int>(min(p.k - first, std::size_t{T::depth} * job.steps));
    rows_left_ = static_cast<int>(p.m - job.top) - a_row_;
    columns_left_ = static_cast<int>(p.n - job.left) - b_column_;
    a_.values += T::is_packed ? (first + a_term_) * a.stride + job.top + a_row_
                              : (job.top + a_row_) * a.stride + first + a_term_;
    b_.values += (first + b_term_) * b.stride + job.left + b_column_;
  }

  __device__ void copy_next_step(Stage<T>& stage) {
    // The smallest blocks often have only a step or two, and would spend their time on zeros. They
    // stop after one step of those, which the kernel reads but does not use.
    if (T::threads > 64 || terms_left_ > -T::depth) {
      copy_a(stage);
      copy_b(stage);
    }
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
    a_.values = T::is_packed ? bytes_after(a_.values, a_.step) : a_.values + T::depth;
    b_.values = bytes_after(b_.values, b_.step);
    terms_left_ -= T::depth;
  }

 private:
  // In copies of 16 bytes a thread stays with one term, so its addresses differ only by constants.
  static constexpr int team = T::threads / T::depth;
  static constexpr int b_lanes = is_aligned ? team : T::columns < 32 ? T::columns : 32;
  static constexpr int b_width = is_aligned ? 4 : 1;
  static_assert(T::columns % (b_lanes * b_width) == 0);

  __device__ void copy_a(Stage<T>& stage) const {
    if constexpr (T::is_packed) {
#pragma unroll
      for (int down = 0; down < T::rows; down += 4 * team) {
        copy_four(&stage.a[a_term_][a_row_ + down], a_.values + down, a_term_ < terms_left_);
      }
    } else {
      // Eight lanes read one sector of a row.
#pragma unroll
      for (int down = 0; down < T::rows; down += T::threads / 8) {
#pragma unroll
        for (int along = 0; along < T::depth; along += 8) {
          copy_one(&stage.a[a_term_ + along][a_row_ + down], a_.values + down * a_.stride + along,
                   down < rows_left_ && a_term_ + along < terms_left_);
        }
      }
    }
  }

  __device__ void copy_b(Stage<T>& stage) const {
#pragma unroll
    for (int along = 0; along < T::depth; along += T::threads / b_lanes) {
#pragma unroll
      for (int across = 0; across < T::columns; across += b_lanes * b_width) {
        float* const to = &stage.b[b_term_ + along][b_column_ + across];
        const float* const from = b_.values + along * b_.stride + across;
        const bool is_inside =
            (T::is_packed || across < columns_left_) && b_term_ + along < terms_left_;
        is_aligned ? copy_four(to, from, is_inside) : copy_one(to, from, is_inside);
      }
    }
  }

  // Where in a stage this thread's first copies go.
  int a_term_ = T::is_packed ? threadIdx.x / team : threadIdx.x % 8;
  int a_row_ = T::is_packed ? threadIdx.x % team * 4 : threadIdx.x / 8;
  int b_term_ = threadIdx.x / b_lanes;
  int b_column_ = threadIdx.x % b_lanes * b_width;

  Source a_, b_;
  int rows_left_, columns_left_, terms_left_;
};

}  // namespace matmul
