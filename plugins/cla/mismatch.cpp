#include "mismatch.hpp"

#include <fmt/core.h>

#include <gpuhost/text.hpp>

#include <algorithm>
#include <bit>

namespace cla {
namespace {

// Bits read at a time, so that the copies stay in the cache.
constexpr std::size_t chunk = std::size_t{1} << 20;

}  // namespace

std::string Mismatch::describe(std::string_view name, std::string_view item) const {
  return fmt::format("{} differs first at {} {} (got {}, expected {}); {} {}", name, item, index,
                     got, expected, gpuhost::count_of(count, item),
                     count == 1 ? "differs" : "differ");
}

Mismatch compare(const std::vector<Limb>& got, const std::vector<Limb>& expected) {
  Mismatch mismatch;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Limb difference = got[i] ^ expected[i];
    if (difference == 0) continue;
    if (!mismatch) {
      const int place = std::countr_zero(difference);
      mismatch.index = i * limb_bits + place;
      mismatch.got = got[i] >> place & 1;
      mismatch.expected = expected[i] >> place & 1;
    }
    mismatch.count += std::popcount(difference);
  }
  return mismatch;
}

Mismatch compare(const gpuhost::Buffer<Bit>& got, const Number& expected, const Number* either) {
  Mismatch mismatch;
  for (std::size_t first = 0; first < got.size(); first += chunk) {
    const std::vector<Bit> bits = got.read(first, std::min(chunk, got.size() - first));
    const std::vector<Bit> wanted = expected.unpack(first, bits.size());
    if (bits == wanted) continue;
    const std::vector<Bit> excused =
        either != nullptr ? either->unpack(first, bits.size()) : std::vector<Bit>(bits.size());
    // Without branches, which random bits would mispredict.
    const auto is_wrong = [&](std::size_t i) {
      return (bits[i] | excused[i]) != (wanted[i] | excused[i]);
    };
    std::size_t count = 0;
    for (std::size_t i = 0; i < bits.size(); ++i) count += is_wrong(i);
    if (count > 0 && !mismatch) {
      std::size_t i = 0;
      while (!is_wrong(i)) ++i;
      mismatch = {0, first + i, bits[i], wanted[i]};
    }
    mismatch.count += count;
  }
  return mismatch;
}

}  // namespace cla
