#include <gpuhost/problem.hpp>

namespace gpuhost {

std::vector<float> Random::floats(std::size_t count, float low, float high) {
  std::vector<float> values(count);
  // The product of two floats is exact in double, so a fused multiply-add gives the same bits.
  const double span = high - low;
  for (float& value : values) value = static_cast<float>(low + span * unit());
  return values;
}

Random Problem::random(std::string_view name) const {
  std::uint64_t state = Random(seed).next();
  for (const unsigned char letter : name) state = Random(state ^ letter).next();
  return Random(state);
}

}  // namespace gpuhost
