// Copies the factors from global to shared memory, one step along k at a time. From sm_80 on the
// copies are asynchronous: they need no registers, and the thread goes on multiplying meanwhile.
#pragma once

#include <cstddef>

#include "../kernels.cuh"
#include "tile.cuh"

namespace matmul {

#if __CUDA_ARCH__ >= 800

__device__ inline unsigned shared_address(float* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ inline void copy_four(float* to, const float* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

// Writes a zero, and reads nothing, unless `is_inside`.
__device__ inline void copy_one(float* to, const float* from, bool is_inside) {
  asm volatile(
      "{ .reg .pred outside; setp.eq.u32 outside, %2, 0;"
      "  cp.async.ca.shared.global [%0], [%1], 4, outside; }" ::"r"(shared_address(to)),
      "l"(from), "r"(int{is_inside})
      : "memory");
}

__device__ inline void end_group_of_copies() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for this thread's groups of copies, all but the latest few.
template <int latest>
__device__ inline void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(latest) : "memory");
}

#else

__device__ inline void copy_four(float* to, const float* from) {
  *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
}
__device__ inline void copy_one(float* to, const float* from, bool is_inside) {
  *to = is_inside ? *from : 0;
}
__device__ inline void end_group_of_copies() {}
template <int latest>
__device__ inline void wait_for_copies() {}

#endif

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

// Where the factors are read from: the product's own, or their packed copies.
struct Sources {
  const float* a;
  const float* b;
  std::size_t a_stride, b_stride;  // from one row to the next
  std::size_t a_step, b_step;      // from one step to the next, in bytes
};

// A thread's share of the copying.
template <class T>
class Copier {
 public:
  __device__ Copier(const Product& p, const Sources& from, const Job& job)
      : from_(from),
        rows_left_(static_cast<int>(p.m - job.top)),
        columns_left_(static_cast<int>(p.n - job.left)) {
    const std::size_t first = std::size_t{T::depth} * job.first_step;
    terms_left_ = static_cast<int>(p.k - first);
    a_ = T::is_packed
             ? from.a + (first + term_) * from_.a_stride + job.top + place_
             : from.a + (job.top + threadIdx.x / 8) * from_.a_stride + first + threadIdx.x % 8;
    b_ = from.b + (first + term_) * from_.b_stride + job.left + place_;
  }

  // Only tiles at an edge pay for tests of each element.
  __device__ void copy(Stage<T>& stage) const {
    if constexpr (T::is_packed) {
      copy_in_fours<T::rows>(stage.a[term_], a_);
      copy_in_fours<T::columns>(stage.b[term_], b_);
    } else {
      const bool is_b_plain = T::columns >= 4 * team && columns_left_ >= T::columns &&
                              terms_left_ >= T::depth && from_.b_stride % 4 == 0;
      if (is_b_plain && rows_left_ >= T::rows) {
        transpose_a<false>(stage);
        copy_in_fours<T::columns>(stage.b[term_], b_);
      } else {
        transpose_a<true>(stage);
        is_b_plain ? copy_in_fours<T::columns>(stage.b[term_], b_) : copy_b_one_by_one(stage);
      }
    }
  }

  __device__ void advance() {
    a_ = T::is_packed ? bytes_after(a_, from_.a_step) : a_ + T::depth;
    b_ = bytes_after(b_, from_.b_step);
    terms_left_ -= T::depth;
  }

 private:
  static constexpr int team = T::threads / T::depth;  // the threads that share one term

  // A thread stays in one row, so its copies differ only by constants in their instructions.
  template <int length>
  __device__ void copy_in_fours(float* row, const float* from) const {
#pragma unroll
    for (int i = 0; i < length; i += 4 * team) copy_four(&row[place_ + i], from + i);
  }

  // Eight lanes read one sector of a row.
  template <bool is_at_edge>
  __device__ void transpose_a(Stage<T>& stage) const {
#pragma unroll
    for (int down = 0; down < T::rows; down += T::threads / 8) {
#pragma unroll
      for (int along = 0; along < T::depth; along += 8) {
        const int row = static_cast<int>(threadIdx.x / 8) + down;
        const int term = static_cast<int>(threadIdx.x % 8) + along;
        copy_one(&stage.a[term][row], a_ + down * from_.a_stride + along,
                 !is_at_edge || (row < rows_left_ && term < terms_left_));
      }
    }
  }

  __device__ void copy_b_one_by_one(Stage<T>& stage) const {
    constexpr int lanes = T::columns < 32 ? T::columns : 32;
    const int term = static_cast<int>(threadIdx.x / lanes);
    const int column = static_cast<int>(threadIdx.x % lanes);
    const float* const from =
        b_ - (term_ * from_.b_stride + place_) + (term * from_.b_stride + column);
#pragma unroll
    for (int down = 0; down < T::depth; down += T::threads / lanes) {
#pragma unroll
      for (int across = 0; across < T::columns; across += lanes) {
        copy_one(&stage.b[term + down][column + across], from + down * from_.b_stride + across,
                 term + down < terms_left_ && column + across < columns_left_);
      }
    }
  }

  Sources from_;
  unsigned term_ = threadIdx.x / team;  // where this thread's copies of 16 bytes start
  unsigned place_ = threadIdx.x % team * 4;
  const float* a_;
  const float* b_;
  int rows_left_, columns_left_, terms_left_;
};

}  // namespace matmul
