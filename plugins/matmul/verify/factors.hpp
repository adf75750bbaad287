// The two factors of a product on the host, and the two ways in which a result is judged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace matmul {

// Row by row and as floats, whatever the device is given. For bf16 the values are already rounded.
struct Factors {
  std::size_t m = 0, n = 0, k = 0;
  bool is_bf16 = false;
  std::vector<float> a;  // m rows of k
  std::vector<float> b;  // k rows of n
};

// The nearest bf16, or the even one of two.
float round_to_bf16(float value);

// The product of the timed inputs, summed in double, and how far rounding may move each element.
class Reference {
 public:
  Reference() = default;

  // For a user's matrices. Throws an InputError if their sums could overflow a float.
  static Reference of(Factors& factors);

  // Fills the factors with random numbers from -1 to 1. Where the product is large, the rows of a
  // repeat after a few dozen, and so do those of c. Only these few have to be worked out, and yet
  // every element is judged.
  static Reference of_random(Factors& factors, std::uint64_t seed);

  // Puts the right value in place of each element that is further off than rounding explains.
  void correct(std::vector<float>& c) const;

 private:
  Reference(const Factors& factors, std::size_t rows, double largest_sum);

  std::size_t n_ = 0;
  std::vector<double> products_;                           // the first rows of c
  std::vector<double> row_norms_, column_norms_;           // of those rows of a, and of b's columns
  double of_norms_ = 0, of_value_ = 0, of_underflow_ = 0;  // the three parts of the allowance
};

// Whole numbers whose product is exact in any order of summation, and in which every term counts.
struct ExactProduct {
  Factors factors;
  std::vector<float> c;
};
ExactProduct exact_product_like(const Factors& factors, std::uint64_t seed);

}  // namespace matmul
