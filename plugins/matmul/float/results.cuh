// The end of the tuned float kernel: the sums go from the threads' registers to global memory.
#pragma once

#include <cstddef>

#include "tile.cuh"

namespace matmul {

template <class T>
using Sums = float[T::thread_rows][T::thread_columns];

// The first slice gets the sums of all. They pass through `spare`, which held the factors so far.
template <class T>
__device__ inline void add_slices(Sums<T>& sums, const Place<T>& place, float* spare) {
  constexpr int count = T::thread_rows * T::thread_columns;
  const auto word = [&](int slice, int i) -> float& {
    return spare[((slice - 1) * count + i) * T::slice_threads + place.thread];
  };
  __syncthreads();
  if (place.slice > 0) {
#pragma unroll
    for (int i = 0; i < count; ++i)
      word(place.slice, i) = sums[i / T::thread_columns][i % T::thread_columns];
  }
  __syncthreads();
  if (place.slice > 0) return;
#pragma unroll
  for (int slice = 1; slice < T::slices; ++slice) {
#pragma unroll
    for (int i = 0; i < count; ++i)
      sums[i / T::thread_columns][i % T::thread_columns] += word(slice, i);
  }
}

// Where a tile goes, and how much room there is from its corner on.
struct Target {
  float* corner;
  std::size_t stride;
  int rows, columns;
};

template <class T>
__device__ inline void store_tile(const Sums<T>& sums, const Place<T>& place, const Target& to) {
  const auto down = [](int r) { return r / 4 * 4 * T::lanes_down + r % 4; };

  // A wide store needs four adjacent registers. Adding zero moves the sums there, and so leaves the
  // compiler free to keep them where the multiply-adds meet no conflict of register banks.
  // That is worth about 8%.
  const auto four = [&](int r, int c) {
    const float* const s = &sums[r][c];
    return float4{s[0] + 0.0F, s[1] + 0.0F, s[2] + 0.0F, s[3] + 0.0F};
  };

  if (to.stride % 4 == 0) {
    float* const first = to.corner + (place.row * to.stride + place.column);
    const auto rows_left = static_cast<int>(to.rows - place.row);
    const auto columns_left = static_cast<int>(to.columns - place.column);
#pragma unroll
    for (int r = 0; r < T::thread_rows; ++r) {
#pragma unroll
      for (int c = 0; c < T::thread_columns; c += 4) {
        if (down(r) >= rows_left || c * T::lanes_across >= columns_left) continue;
        *reinterpret_cast<float4*>(first + down(r) * to.stride + c * T::lanes_across) = four(r, c);
      }
    }
    return;
  }

  // These rows do not allow wide stores, and four narrow ones would each fill a quarter of every
  // sector. So the warp passes a few rows at a time through shared memory, and writes along them.
  constexpr int width = T::thread_columns * T::lanes_across;
  constexpr int lanes = width < 32 ? width : 32;  // along one row
  __shared__ __align__(16) float patches[T::slice_threads / 32][T::lanes_down][width + 16];
  auto& patch = patches[place.warp];
  const unsigned y = place.lane / lanes;
  const unsigned x = place.lane % lanes;
  float* const first = to.corner + ((place.warp_row + 4 * y) * to.stride + place.warp_column + x);
  const auto rows_left = static_cast<int>(to.rows - place.warp_row - 4 * y);
  const auto columns_left = static_cast<int>(to.columns - place.warp_column - x);
#pragma unroll
  for (int r = 0; r < T::thread_rows; ++r) {
#pragma unroll
    for (int c = 0; c < T::thread_columns; c += 4) {
      float* const own = &patch[place.lane_down][c * T::lanes_across + 4 * place.lane_across];
      *reinterpret_cast<float4*>(own) = four(r, c);
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < T::lanes_down; i += 32 / lanes) {
      const int row = down(r) + 4 * i;
#pragma unroll
      for (int j = 0; j < width; j += lanes) {
        const float sum = patch[y + i][x + j];
        if (row < rows_left && j < columns_left) first[row * to.stride + j] = sum;
      }
    }
    __syncwarp();
  }
}

}  // namespace matmul
