// Five ways to multiply two float matrices. All make the same multiply-adds; each gets the factors
// to them more cheaply than the one before. Every side is any length from 1, so the last tiles may
// reach past the edge of a matrix. kernels.cuh has the shapes of the blocks.
#include "kernels.cuh"

// A thread sums one element, with threadIdx.x as its row in the tile. A warp's lanes are then in 32
// different rows of a, so each of its loads from a fetches 32 sectors to use 4 bytes of each.
__global__ void matmul_naive(Product p) {
  // BEGIN SOLUTION
  const Corner corner = corner_of_tile(small_tile);
  const std::size_t row = corner.row + threadIdx.x;
  const std::size_t column = corner.column + threadIdx.y;
  if (row >= p.m || column >= p.n) return;

  float sum = 0;
  for (std::size_t i = 0; i < p.k; ++i) sum += p.a[row * p.k + i] * p.b[i * p.n + column];
  p.c[row * p.n + column] = sum;
  // END SOLUTION
}

// The same with threadIdx.x as the column. Now a warp reads one value of a and 32 adjacent values
// of b, which is 5 sectors for each term instead of 33.
__global__ void matmul_coalesced(Product p) {
  // BEGIN SOLUTION
  const Corner corner = corner_of_tile(small_tile);
  const std::size_t row = corner.row + threadIdx.y;
  const std::size_t column = corner.column + threadIdx.x;
  if (row >= p.m || column >= p.n) return;

  float sum = 0;
  for (std::size_t i = 0; i < p.k; ++i) sum += p.a[row * p.k + i] * p.b[i * p.n + column];
  p.c[row * p.n + column] = sum;
  // END SOLUTION
}

// An element of a matrix, or zero beyond its edges. A zero adds nothing to a sum, so a tile that is
// filled with this needs no further test.
__device__ inline float element(const float* matrix, std::size_t rows, std::size_t columns,
                                std::size_t row, std::size_t column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

// The block steps along k. In each step it copies 32 x 32 values of a and of b to shared memory,
// where each serves 32 threads, so it makes a 32nd of the loads from global memory.
__global__ void matmul_shared_tiles(Product p) {
  // BEGIN SOLUTION
  __shared__ float a_tile[small_tile][small_tile];
  __shared__ float b_tile[small_tile][small_tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const Corner corner = corner_of_tile(small_tile);
  const std::size_t row = corner.row + y;
  const std::size_t column = corner.column + x;

  // A thread beyond the edge of c stays, because the others need the values that it copies.
  float sum = 0;
  for (std::size_t start = 0; start < p.k; start += small_tile) {
    a_tile[y][x] = element(p.a, p.m, p.k, row, start + x);
    b_tile[y][x] = element(p.b, p.k, p.n, start + y, column);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < small_tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // nobody may overwrite the tiles while others still read them
  }
  if (row < p.m && column < p.n) p.c[row * p.n + column] = sum;
  // END SOLUTION
}

constexpr int depth = 16;  // how far along k a large tile goes in one step
constexpr int threads_across = large_tile / per_thread;
constexpr int threads = threads_across * threads_across;

// A thread keeps 8 x 8 sums in registers. For each term it reads 8 values of a and 8 of b from
// shared memory, and multiplies each by each: 16 reads feed 64 multiply-adds, where 2 fed one.
__global__ void __launch_bounds__(threads, 2) matmul_register_tiles(Product p) {
  // BEGIN SOLUTION
  __shared__ float a_tile[large_tile][depth + 1];  // the 1 puts adjacent rows in different banks
  __shared__ float b_tile[depth][large_tile];
  const Corner corner = corner_of_tile(large_tile);
  const unsigned thread = threadIdx.y * threads_across + threadIdx.x;

  // A thread's rows and columns are 16 apart, so that adjacent lanes use adjacent words.
  const auto own_row = [](int r) { return r * threads_across + threadIdx.y; };
  const auto own_column = [](int c) { return c * threads_across + threadIdx.x; };

  // Arrays stay in registers only if every loop over them is unrolled.
  float sums[per_thread][per_thread] = {};
  for (std::size_t start = 0; start < p.k; start += depth) {
#pragma unroll
    for (int round = 0; round < large_tile * depth / threads; ++round) {
      const unsigned i = round * threads + thread;
      a_tile[i / depth][i % depth] =
          element(p.a, p.m, p.k, corner.row + i / depth, start + i % depth);
      b_tile[i / large_tile][i % large_tile] =
          element(p.b, p.k, p.n, start + i / large_tile, corner.column + i % large_tile);
    }
    __syncthreads();
#pragma unroll 4
    for (int i = 0; i < depth; ++i) {
      float b[per_thread];
#pragma unroll
      for (int c = 0; c < per_thread; ++c) b[c] = b_tile[i][own_column(c)];
#pragma unroll
      for (int r = 0; r < per_thread; ++r) {
        const float a = a_tile[own_row(r)][i];
#pragma unroll
        for (int c = 0; c < per_thread; ++c) sums[r][c] += a * b[c];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int r = 0; r < per_thread; ++r) {
#pragma unroll
    for (int c = 0; c < per_thread; ++c) {
      const std::size_t row = corner.row + own_row(r);
      const std::size_t column = corner.column + own_column(c);
      if (row < p.m && column < p.n) p.c[row * p.n + column] = sums[r][c];
    }
  }
  // END SOLUTION
}

// Four adjacent elements, from a column that is a multiple of 4. A load of 16 bytes must start at a
// multiple of 16, which holds in every row only if the rows' length is a multiple of 4.
__device__ inline float4 four_elements(const float* matrix, std::size_t rows, std::size_t columns,
                                       std::size_t row, std::size_t column) {
  // BEGIN SOLUTION
  if (columns % 4 == 0 && row < rows && column < columns) {
    return *reinterpret_cast<const float4*>(&matrix[row * columns + column]);
  }
  // END SOLUTION
  return make_float4(element(matrix, rows, columns, row, column),
                     element(matrix, rows, columns, row, column + 1),
                     element(matrix, rows, columns, row, column + 2),
                     element(matrix, rows, columns, row, column + 3));
}

// Likewise stores four adjacent elements of c, or as many of them as it has.
__device__ inline void store_four(const Product& p, std::size_t row, std::size_t column,
                                  float4 values) {
  if (row >= p.m || column >= p.n) return;
  float* const to = &p.c[row * p.n + column];
  if (p.n % 4 == 0) {
    __stwb(reinterpret_cast<float4*>(to), values);  // nvcc would split a plain assignment in four
    return;
  }
  to[0] = values.x;
  if (column + 1 < p.n) to[1] = values.y;
  if (column + 2 < p.n) to[2] = values.z;
  if (column + 3 < p.n) to[3] = values.w;
}

// The same with loads of 16 bytes, from global and from shared memory, so that a quarter as many
// instructions compete with the multiply-adds. A thread's rows and columns now come in fours, and
// a's tile is stored transposed, which puts four rows' values for one term side by side.
__global__ void __launch_bounds__(threads, 2) matmul_wide_loads(Product p) {
  // BEGIN SOLUTION
  __shared__ __align__(16) float a_tile[depth][large_tile + 4];
  __shared__ __align__(16) float b_tile[depth][large_tile];
  const Corner corner = corner_of_tile(large_tile);
  const unsigned thread = threadIdx.y * threads_across + threadIdx.x;
  const auto own_row = [](int r) { return (r / 4 * threads_across + threadIdx.y) * 4 + r % 4; };
  const auto own_column = [](int c) { return (c / 4 * threads_across + threadIdx.x) * 4 + c % 4; };

  float sums[per_thread][per_thread] = {};
  for (std::size_t start = 0; start < p.k; start += depth) {
#pragma unroll
    for (int round = 0; round < large_tile * depth / threads / 4; ++round) {
      const unsigned i = (round * threads + thread) * 4;
      const float4 a = four_elements(p.a, p.m, p.k, corner.row + i / depth, start + i % depth);
      *reinterpret_cast<float4*>(&b_tile[i / large_tile][i % large_tile]) =
          four_elements(p.b, p.k, p.n, start + i / large_tile, corner.column + i % large_tile);
      a_tile[i % depth][i / depth] = a.x;
      a_tile[i % depth + 1][i / depth] = a.y;
      a_tile[i % depth + 2][i / depth] = a.z;
      a_tile[i % depth + 3][i / depth] = a.w;
    }
    __syncthreads();
#pragma unroll 4
    for (int i = 0; i < depth; ++i) {
      alignas(16) float a[per_thread];
      alignas(16) float b[per_thread];
#pragma unroll
      for (int j = 0; j < per_thread; j += 4) {
        *reinterpret_cast<float4*>(&a[j]) = *reinterpret_cast<float4*>(&a_tile[i][own_row(j)]);
        *reinterpret_cast<float4*>(&b[j]) = *reinterpret_cast<float4*>(&b_tile[i][own_column(j)]);
      }
#pragma unroll
      for (int r = 0; r < per_thread; ++r) {
#pragma unroll
        for (int c = 0; c < per_thread; ++c) sums[r][c] += a[r] * b[c];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int r = 0; r < per_thread; ++r) {
#pragma unroll
    for (int c = 0; c < per_thread; c += 4) {
      store_four(p, corner.row + own_row(r), corner.column + own_column(c),
                 make_float4(sums[r][c], sums[r][c + 1], sums[r][c + 2], sums[r][c + 3]));
    }
  }
  // END SOLUTION
}
