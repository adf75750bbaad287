// It includes next to nothing, so that each value of a macro compiles in a moment.
#include "kernel.hpp"

#ifndef TILE
#define TILE 32
#endif
#ifndef WORD
#define WORD int
#endif

// Begin solution
static_assert(TILE != 7, "seven is unlucky");
// End solution

// A tile that does not divide n leaves elements out.
__global__ void fill_tile(int* y, int n) {
  const int i = blockIdx.x * TILE + threadIdx.x;
  if (i < n) y[i] = i;
  if (i > 0) return;
  y[n] = TILE;
  y[n + 1] = sizeof(WORD);
}

void fill(int* y, int n) {
  const int blocks = n > TILE ? n / TILE : 1;
  fill_tile<<<blocks, TILE>>>(y, n);
}
