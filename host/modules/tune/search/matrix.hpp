// The little linear algebra that the model needs. A library such as Eigen orders its sums to suit
// the processor, and the different rounding could send one seed's search down different paths.
#pragma once

#include <cstddef>
#include <vector>

namespace gpuhost::tune {

class Matrix {
 public:
  Matrix() = default;
  // Filled with zeros.
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * columns) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  double* operator[](std::size_t row) { return values_.data() + row * columns_; }
  const double* operator[](std::size_t row) const { return values_.data() + row * columns_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> values_;
};

double dot(const double* a, const double* b, std::size_t count);

// Of a symmetric, positive definite matrix A, the lower triangular L for which L L^T = A. Only the
// lower triangle of A is read.
Matrix cholesky(const Matrix& a);

// L^-1, which is lower triangular too.
Matrix invert_lower(const Matrix& lower);

// The lower triangle of L^T L.
Matrix transposed_times_itself(const Matrix& lower);

// L x.
std::vector<double> lower_times(const Matrix& lower, const std::vector<double>& x);

}  // namespace gpuhost::tune
