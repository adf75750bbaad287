// The tutorial's kernel. On purpose, it starts out wrong and slow.
#pragma once

#ifndef TILE
#define TILE 32
#endif

// Each block copies one tile of `in` to shared memory, and writes the tile's columns as rows of
// `out`. Both matrices are n x n, and n is a multiple of TILE.
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE];
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    tile[y][x] = in[(top + y) * n + left + x];
  }
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    out[(left + y) * n + top + x] = tile[x][y];
  }
}

// `threads` is the number of threads in a block, and a multiple of TILE.
inline void launch_transpose(const float* in, float* out, int n, int threads) {
  transpose<<<dim3(n / TILE, n / TILE), dim3(TILE, threads / TILE)>>>(in, out, n);
}
