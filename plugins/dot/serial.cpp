#include "serial.hpp"

#include <cmath>

namespace dot {

float serial_dot(const float* a, const float* b, std::size_t n) {
  float sum = 0;
  for (std::size_t i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

// A double holds the product of two floats exactly, and Knuth's two-sum recovers exactly what each
// addition rounds away.
Reference reference_dot(const std::vector<float>& a, const std::vector<float>& b) {
  double sum = 0;
  double lost = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double product = static_cast<double>(a[i]) * b[i];
    const double next = sum + product;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (product - taken);
    sum = next;
    magnitude += std::abs(product);
  }
  return {sum + lost, magnitude};
}

}  // namespace dot
