// The inputs, and the counts that they must give.
#pragma once

#include <gpuhost/problem.hpp>

#include <vector>

namespace histogram {

struct Input {
  std::vector<unsigned char> bytes;  // one or two for each value
  std::vector<unsigned> counts;
};

// 8 or 16, by --type.
unsigned bits_of(const gpuhost::Parameters& problem);

// From --input, or else by --pattern. Throws InputError if a count does not fit in 32 bits.
Input timed_input(const gpuhost::Problem& problem);

// As many random values, from the lower and the upper half of the range in turn. Counting a value's
// neighbour in its place shows on these, as it cannot where all values are the same.
Input alternating_input(const gpuhost::Problem& problem);

}  // namespace histogram
