// The input, and its transpose as the host works it out.
#pragma once

#include <gpuhost/matrix_shape.hpp>
#include <gpuhost/random.hpp>

#include <cstddef>
#include <vector>

namespace transpose {

// Finite floats in a scrambled order. No two of the first 2^31 are equal, so a misplaced element
// cannot pass for the right one.
std::vector<float> distinct_floats(std::size_t count, gpuhost::Random random);

std::vector<float> transposed(const std::vector<float>& matrix, gpuhost::MatrixShape shape);

}  // namespace transpose
