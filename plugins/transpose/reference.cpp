// The input and the expected result, both made on all the host's cores.
#include "reference.hpp"

#include <gpuhost/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace transpose {

std::vector<float> distinct_floats(std::size_t count, gpuhost::Random random) {
  const std::uint64_t start = random.next();
  std::vector<float> values(count);
  gpuhost::parallel_for(count, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      // Multiplying by an odd number puts the 31-bit numbers in another order. Each later 2^31
      // elements start elsewhere in that order, so an index that wraps round finds another value.
      const auto code = static_cast<std::uint32_t>((start + i + (i >> 31)) * 0x9E3779B1);
      // One of the 31 bits is the sign, and the others give a size from 2^-63 to 2^65.
      values[i] = std::bit_cast<float>((code >> 30 << 31) + (code & 0x3FFFFFFF) + 0x20000000);
    }
  });
  return values;
}

std::vector<float> transposed(const std::vector<float>& matrix, gpuhost::MatrixShape shape) {
  std::vector<float> result(matrix.size());
  gpuhost::parallel_for(shape.columns, [&](std::size_t first, std::size_t end) {
    // A band of 16 rows stays in the processor's cache while its columns are read.
    for (std::size_t top = 0; top < shape.rows; top += 16) {
      for (std::size_t column = first; column < end; ++column) {
        for (std::size_t row = top; row < std::min(top + 16, shape.rows); ++row) {
          result[column * shape.rows + row] = matrix[row * shape.columns + column];
        }
      }
    }
  });
  return result;
}

}  // namespace transpose
