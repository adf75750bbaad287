// Where two arrays differ, and how to say so.
#pragma once

#include <cstddef>
#include <string>

namespace gpuhost {

// Enough about a rising run of indices to tell a plain pattern.
struct IndexSpread {
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t stride = 0;  // the greatest common divisor of the gaps

  void add(std::size_t index);
  void add_run(std::size_t start, std::size_t length);
  bool is_regular() const { return count < 2 || (last - first) / stride + 1 == count; }
  bool is_contiguous() const { return last - first + 1 == count; }

  // "[7]", "[7..19]" or "12 places from [7] to [90]"
  std::string to_string() const;
};

struct Mismatch {
  IndexSpread wrong;
  IndexSpread right;
  IndexSpread unwritten;  // those of the wrong ones that still hold poison
  std::size_t zeros = 0;
  std::size_t not_finite = 0;

  // Of the first wrong element.
  std::string lane;  // ".y" in a vector type
  std::string got;
  std::string expected;
  std::string allowed;

  std::string to_string(const std::string& buffer, unsigned cuda_block) const;
};

}  // namespace gpuhost
