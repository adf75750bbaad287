#include "host/verify/reading.hpp"

#include "host/verify/poison.hpp"

#include <algorithm>
#include <cmath>

namespace gpuhost {
namespace {

constexpr std::size_t most_suspects = 1 << 22;

// A plugin may read a place twice, or in any order.
void mark_once(IndexSpread& spread, std::size_t index) {
  if (spread.count == 0 || index > spread.last) spread.add(index);
}

}  // namespace

void Reading::add(const GuardedBuffer& buffer, const std::byte* values, std::size_t first,
                  std::size_t count) {
  const detail::ElementType type = buffer.shape.type;
  const bool is_real = type.scalar == detail::ElementType::Scalar::real;
  const std::optional<std::uint64_t> poison = buffer.poison();
  const std::size_t lanes = type.lanes();
  poison_ = poison.value_or(0);
  scalar_bytes_ = type.scalar_bytes;
  is_all_zeros_ = is_all_zeros_ && std::all_of(values, values + count * type.bytes,
                                               [](std::byte byte) { return byte == std::byte{}; });
  if (!is_real && !(poison && holds_poison(values, count * lanes, scalar_bytes_, poison_))) return;

  for (std::size_t index = first; index < first + count; ++index) {
    for (std::size_t lane = 0; lane < lanes; ++lane, values += scalar_bytes_) {
      if (poison && is_poison(values, scalar_bytes_, poison_)) {
        mark_once(unwritten_, index);
        if (!is_real && suspects_.size() < most_suspects) suspects_.push_back(index);
      } else if (is_real && !std::isfinite(real_at(values, scalar_bytes_))) {
        mark_once(not_finite_, index);
      }
    }
  }
}

bool Reading::resolve(const Reading& earlier, bool run_has_failed) {
  if (suspects_.empty()) return false;
  std::ranges::sort(suspects_);
  // Once the run has failed anyway, a wide or long match is no coincidence.
  const bool is_wide = scalar_bytes_ >= 4;
  if (run_has_failed && (is_wide || (unwritten_.count >= 4 && unwritten_.is_regular()))) {
    return false;
  }
  const std::size_t matches = unwritten_.count;
  unwritten_ = {};
  if (earlier.poison_ == poison_) return true;
  for (const std::size_t index : suspects_) {
    if (std::ranges::binary_search(earlier.suspects_, index)) mark_once(unwritten_, index);
  }
  // Where bytes come out in another order each time, one match in 256 recurs by chance.
  if (!is_wide && (unwritten_.count < 4 || unwritten_.count * 16 < matches)) unwritten_ = {};
  return true;
}

std::string Reading::complaint() const {
  if (unwritten_.count > 0) return "was never written at " + unwritten_.to_string();
  if (not_finite_.count > 0) return "holds NaN or infinity at " + not_finite_.to_string();
  return "";
}

}  // namespace gpuhost
