#include "reference.hpp"

#include "kernels.hpp"

void double_serially(const int* in, int* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}

unsigned blocks_of_64(int n) { return (n + 63) / 64; }
