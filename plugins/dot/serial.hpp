#pragma once

#include <cstddef>
#include <vector>

namespace dot {

// The baseline: a plain float loop.
float serial_dot(const float* a, const float* b, std::size_t n);

// What every variant is measured against.
struct Reference {
  double sum = 0;        // compensated, so good to the last bits of a double
  double magnitude = 0;  // the sum of |a[i] * b[i]|, which rounding errors grow with
};

Reference reference_dot(const std::vector<float>& a, const std::vector<float>& b);

}  // namespace dot
