// The softmax on the host, and the tests that a variant must pass.
#pragma once

#include <gpuhost/matrix_shape.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/verdict.hpp>

#include <cstddef>
#include <vector>

namespace softmax {

// The baseline: plain loops on one core.
void serial_softmax(const float* x, float* y, gpuhost::MatrixShape shape);

// Logits, and their softmax as worked out in double on all cores.
struct Example {
  Example() = default;
  Example(std::vector<float> logits, gpuhost::MatrixShape shape);

  std::vector<float> x, y;
};

// Every output is judged by its relative error, however small it is.
gpuhost::Tolerance tolerance(std::size_t columns);

// Logits near 10,000 or -10,000 and far apart. Every other row has one that towers over the rest.
std::vector<float> large_logits(gpuhost::Random random, gpuhost::MatrixShape shape);

// Runs on equal logits, where one element that is missing from a sum shows.
void check_equal_logits(gpuhost::Trial& trial, const gpuhost::Buffer<float>& x,
                        const gpuhost::Buffer<float>& y, gpuhost::MatrixShape shape);

}  // namespace softmax
