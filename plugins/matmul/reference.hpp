// The factors of a product on the host, and the two tests by which a result is judged.
#pragma once

#include <gpuhost/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace matmul {

// Row by row and as floats, whatever the device is given.
struct Factors {
  std::size_t m = 0, n = 0, k = 0;
  bool is_bf16 = false;
  std::vector<float> a;  // m rows of k
  std::vector<float> b;  // k rows of n
};

template <class T, class Element>
std::vector<T> matrix_of(std::size_t rows, std::size_t columns, const Element& element) {
  std::vector<T> values(rows * columns);
  const auto fill = [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      for (std::size_t j = 0; j < columns; ++j) values[i * columns + j] = element(i, j);
    }
  };
  gpuhost::parallel_for(rows, fill, 1 + 65'536 / columns);
  return values;
}

// The first test: the timed product, summed in double, and how far rounding may move each element.
// It may hold only the first rows of c, which the others then repeat.
struct Reference {
  std::vector<double> sums, allowances;

  // `got` if rounding explains it, and otherwise the right value.
  float corrected(std::size_t element, float got) const;
};

// Rounds a user's factors to their type. If there are none, it fills in random ones from -1 to 1.
Reference reference_for(Factors& factors, std::uint64_t seed);

// The second test: whole numbers, whose product is exact in any order of summation.
struct ExactProduct {
  Factors factors;
  std::vector<float> c;
};
ExactProduct exact_product_like(const Factors& factors, std::uint64_t seed);

}  // namespace matmul
