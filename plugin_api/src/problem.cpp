#include <gpuhost/problem.hpp>

#include <cmath>

namespace gpuhost {

std::vector<float> Random::floats(std::size_t count, float low, float high) {
  std::vector<float> values(count);
  // The product of two floats is exact in double, so a fused multiply-add gives the same bits.
  const double span = high - low;
  for (float& value : values) value = static_cast<float>(low + span * unit());
  return values;
}

std::vector<double> Random::doubles(std::size_t count, double low, double high) {
  std::vector<double> values(count);
  // Fused here, because a compiler may or may not fuse a product and a sum.
  for (double& value : values) {
    value = std::fma(high - low, static_cast<double>(next() >> 11) * 0x1p-53, low);
  }
  return values;
}

Random Problem::random(std::string_view name) const {
  std::uint64_t state = Random(seed).next();
  for (const unsigned char letter : name) state = Random(state ^ letter).next();
  return Random(state);
}

}  // namespace gpuhost
