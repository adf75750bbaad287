// Random numbers that are the same with every standard library, which those of
// std::uniform_int_distribution and std::shuffle are not.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuhost::tune {

// The SplitMix64 generator.
class Random {
 public:
  // One seed has many streams, so a step of the search needs no state from the steps before it.
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }

  // The remainder favours small numbers, but by too little to matter for counts far below 2^64.
  std::size_t below(std::size_t count) { return bits() % count; }

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

 private:
  std::uint64_t state_;
};

}  // namespace gpuhost::tune
