#include "matrix.hpp"

#include <cmath>

namespace gpuhost::tune {

double dot(const double* a, const double* b, std::size_t count) {
  // The compiler may not reorder one running sum, but it can keep eight in vector registers.
  constexpr std::size_t lanes = 8;
  double sums[lanes] = {};
  const std::size_t whole = count - count % lanes;
  for (std::size_t i = 0; i < whole; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  double total = 0;
  for (std::size_t i = whole; i < count; ++i) total += a[i] * b[i];
  for (const double sum : sums) total += sum;
  return total;
}

Matrix cholesky(const Matrix& a) {
  Matrix lower(a.rows(), a.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double rest = a[i][j] - dot(lower[i], lower[j], j);
      lower[i][j] = i == j ? std::sqrt(rest) : rest / lower[j][j];
    }
  }
  return lower;
}

Matrix invert_lower(const Matrix& lower) {
  Matrix inverse(lower.rows(), lower.rows());
  for (std::size_t i = 0; i < lower.rows(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const double multiple = lower[i][k] / lower[i][i];
      for (std::size_t j = 0; j <= k; ++j) inverse[i][j] -= multiple * inverse[k][j];
    }
    inverse[i][i] = 1 / lower[i][i];
  }
  return inverse;
}

Matrix transposed_times_itself(const Matrix& lower) {
  Matrix product(lower.rows(), lower.rows());
  for (std::size_t i = 0; i < lower.rows(); ++i) {
    for (std::size_t k = i; k < lower.rows(); ++k) {
      const double multiple = lower[k][i];
      for (std::size_t j = 0; j <= i; ++j) product[i][j] += multiple * lower[k][j];
    }
  }
  return product;
}

std::vector<double> lower_times(const Matrix& lower, const std::vector<double>& x) {
  std::vector<double> product(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) product[i] = dot(lower[i], x.data(), i + 1);
  return product;
}

}  // namespace gpuhost::tune
