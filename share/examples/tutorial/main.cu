// A plain CUDA program: it transposes a matrix, and counts the elements that came out wrong.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "transpose.cuh"

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 2048;
  if (n < TILE || n > 4096 || n % TILE != 0) {
    std::fprintf(stderr, "the matrix's side must be a multiple of %d, up to 4096\n", TILE);
    return 2;
  }
  std::vector<float> matrix(n * n), result(n * n);
  for (int i = 0; i < n * n; ++i) matrix[i] = i;

  const std::size_t bytes = matrix.size() * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  launch_transpose(in, out, n, 1024);
  cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  int wrong = 0;
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      if (result[column * n + row] != matrix[row * n + column]) ++wrong;
    }
  }
  std::printf("%d of %d elements are wrong\n", wrong, n * n);
  return wrong == 0 ? 0 : 1;
}
