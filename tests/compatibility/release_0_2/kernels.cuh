#pragma once

#include <gpuhost/matrix_shape.hpp>

void launch_scale(const float* x, float* y, gpuhost::MatrixShape shape, float factor);
