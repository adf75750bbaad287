#include <gpuhost/tile_grid.hpp>

#include "kernels.cuh"

#ifndef TILE
#define TILE 8
#endif

__global__ void scale(const float* x, float* y, std::size_t rows, std::size_t columns,
                      float factor) {
  // Begin solution (part 1)
  const std::size_t row = gpuhost::tile_row() * TILE + threadIdx.y;
  const std::size_t column = gpuhost::tile_column() * TILE + threadIdx.x;
  if (row < rows && column < columns) {
    y[row * columns + column] = factor * x[row * columns + column];
  }
  // End solution (part 1)
}

void launch_scale(const float* x, float* y, gpuhost::MatrixShape shape, float factor) {
  scale<<<gpuhost::tile_grid(shape, {TILE, TILE}), dim3(TILE, TILE)>>>(x, y, shape.rows,
                                                                       shape.columns, factor);
}
