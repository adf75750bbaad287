#include "kernels.cuh"

void launch_with_nvcc(const float* x, float* y, gpuhost::MatrixShape shape) {
  launch_scale(x, y, shape, 2);
}
