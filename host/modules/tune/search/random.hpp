// Random numbers that are the same with every standard library, which those of
// std::uniform_int_distribution and std::shuffle are not.
#pragma once

#include <gpuhost/random.hpp>

#include <cstddef>
#include <cstdint>

namespace gpuhost::tune {

class Random {
 public:
  // One seed has many streams, so a step of the search needs no state from the steps before it.
  Random(std::uint64_t seed, std::uint64_t stream) : bits_(mix(mix(seed) + stream)) {}

  std::uint64_t bits() { return bits_.next(); }

  // The remainder favours small numbers, but by too little to matter for counts far below 2^64.
  std::size_t below(std::size_t count) { return bits() % count; }

  // The generator adds this step to its state, and then scrambles that.
  static std::uint64_t mix(std::uint64_t x) {
    return gpuhost::Random(x - 0x9E3779B97F4A7C15).next();
  }

 private:
  gpuhost::Random bits_;
};

}  // namespace gpuhost::tune
