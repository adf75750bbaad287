// The operands are copied into plain arrays of floats or doubles, which costs little beside their
// product. A complex product is made of four real ones, and one of integers is exact in doubles.
#include "host/modules/emulator/libraries/blas/multiply.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "host/modules/emulator/libraries/blas/status.hpp"
#include "host/modules/emulator/libraries/product/product.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"

namespace gpuhost::emulator::libraries {
namespace {

DataType summed_in(ComputeType compute) {
  switch (compute) {
    case ComputeType::f16:
    case ComputeType::f16_pedantic:
      return DataType::f16;
    case ComputeType::f32:
    case ComputeType::f32_pedantic:
    case ComputeType::f32_through_f16:
    case ComputeType::f32_through_bf16:
    case ComputeType::f32_through_tf32:
    case ComputeType::f32_emulated:
      return DataType::f32;
    case ComputeType::f64:
    case ComputeType::f64_pedantic:
    case ComputeType::f64_emulated:
      return DataType::f64;
    case ComputeType::i32:
    case ComputeType::i32_pedantic:
      return DataType::i32;
  }
  // Before CUDA 11 this argument was a cudaDataType, and cuBLAS still takes one.
  return real_part_of(static_cast<DataType>(compute));
}

float to_tf32(double value) { return std::bit_cast<float>(narrowed(value, tf32_format) << 13); }

template <class Real>
struct Planes {
  Planes(Index rows, Index columns, bool has_imaginary)
      : real(rows * columns), imaginary(has_imaginary ? rows * columns : 0) {}

  std::vector<Real> real;
  std::vector<Real> imaginary;
};

template <class Real>
Planes<Real> copy_of(const View& view, bool as_tf32) {
  const auto seen = [&](double value) { return as_tf32 ? to_tf32(value) : value; };
  Planes<Real> planes(view.rows, view.columns, is_complex(view.type));
  // In strips, so that a transposed matrix is read from the cache too.
  const Index strip = view.row_step == 1 ? view.rows : 16;
  for (Index top = 0; top < view.rows; top += strip) {
    for (Index column = 0; column < view.columns; ++column) {
      for (Index row = top; row < std::min(top + strip, view.rows); ++row) {
        const Number value = view.get(row, column);
        const Index at = row + column * view.rows;
        planes.real[at] = seen(value.real());
        if (!planes.imaginary.empty()) planes.imaginary[at] = seen(value.imag());
      }
    }
  }
  return planes;
}

template <class Real>
Planes<Real> product_of(const View& a, const View& b, ComputeType compute) {
  // On Hopper, each fast compute type keeps 11 bits of a float, but not in a product with a vector.
  const bool as_tf32 = is_fast(compute) && real_part_of(a.type) == DataType::f32 &&
                       std::min({a.rows, a.columns, b.columns}) > 1;
  Planes<Real> left = copy_of<Real>(a, as_tf32);
  const Planes<Real> right = copy_of<Real>(b, as_tf32);
  Planes<Real> sum(a.rows, b.columns, is_complex(a.type));
  const auto add = [&](std::vector<Real>& to, const auto& x, const auto& y) {
    add_product(Product<Real>{a.rows, b.columns, a.columns, x.data(), y.data(), to.data()});
  };
  add(sum.real, left.real, right.real);
  if (is_complex(a.type)) {
    add(sum.imaginary, left.real, right.imaginary);
    add(sum.imaginary, left.imaginary, right.real);
    for (Real& part : left.imaginary) part = -part;
    add(sum.real, left.imaginary, right.imaginary);
  }
  return sum;
}

template <class Real>
void multiply_in(ComputeType compute, Number alpha, const View& a, const View& b, Number beta,
                 const View& c, const std::function<void(Index, Index, Number)>& take) {
  const bool has_product = alpha != 0.0 && a.columns > 0;
  const Planes<Real> sum = has_product ? product_of<Real>(a.readable(), b.readable(), compute)
                                       : Planes<Real>(0, 0, false);
  const View addend = beta != 0.0 ? c.readable() : c;
  for (Index column = 0, at = 0; column < c.columns; ++column) {
    for (Index row = 0; row < c.rows; ++row, ++at) {
      Number value = 0;
      if (has_product) {
        value = times(alpha, Number(sum.real[at], sum.imaginary.empty() ? 0 : sum.imaginary[at]));
      }
      if (beta != 0.0) value += times(beta, addend.get(row, column));
      take(row, column, value);
    }
  }
}

}  // namespace

DataType scale_type_for(ComputeType compute, DataType a, DataType b, DataType c) {
  for (const DataType type : {a, b, c}) size_of(type);
  const DataType sum = summed_in(compute);
  const bool is_narrow = a == DataType::f16 || a == DataType::bf16;
  if (a == b && a == c && real_part_of(a) == sum && sum != DataType::i32) return a;
  if (a == b && sum == DataType::f32 && is_narrow && (c == a || c == sum)) return sum;
  if (a == b && a == DataType::i8 && c == sum && (sum == DataType::f32 || sum == DataType::i32)) {
    return sum;
  }
  refuse(BlasStatus::not_supported, "cuBLAS has no product of these types in this compute type");
}

void multiply(ComputeType compute, Number alpha, const View& a, const View& b, Number beta,
              const View& c, const std::function<void(Index, Index, Number)>& take) {
  if (c.rows == 0 || c.columns == 0) return;
  const DataType sum = summed_in(compute);
  if (sum == DataType::f64 || sum == DataType::i32) {
    multiply_in<double>(compute, alpha, a, b, beta, c, take);
  } else {
    multiply_in<float>(compute, alpha, a, b, beta, c, take);
  }
}

}  // namespace gpuhost::emulator::libraries
