#include "host/modules/emulator/ptx/translation/adapters.hpp"

#include <cstdint>

#include "host/modules/emulator/ptx/machine/resident.hpp"
#include "host/modules/emulator/ptx/machine/vectorised.hpp"

namespace gpuhost::emulator::ptx {
namespace {

template <class To, class From>
const Op* convert_lanes(Warp& warp, const Op& op, Mask lanes) {
  alignas(64) Each<To> values;
  const Each<From>& from = warp.lanes<From>(op[1]);
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = static_cast<To>(from[lane]);
  warp.write(op[0], values, lanes);
  return op.next();
}

// Flipping the sign bit and subtracting it extends a signed number, and does nothing if it is 0.
template <class To>
const Op* extend(Warp& warp, const Op& op, Mask lanes) {
  const unsigned bits = op.mode / 2;
  const std::uint32_t kept = ~0U >> (32 - bits);
  const To sign = To{op.mode % 2} << (bits - 1);
  alignas(64) Each<To> values;
  const Each<std::uint32_t>& from = warp.lanes<std::uint32_t>(op[1]);
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = ((from[lane] & kept) ^ sign) - sign;
  warp.write(op[0], values, lanes);
  return op.next();
}

const Op* frame_address(Warp& warp, const Op& op, Mask lanes) {
  alignas(64) Each<std::uint64_t> addresses;
  addresses.fill(resident(warp).frame->local_base + op.offset);
  warp.write(op[0], addresses, lanes);
  return op.next();
}

}  // namespace

Handler copy_handler(Type type) {
  if (type == pred) return copy_predicate;
  return type.width() > 32 ? vectorised<convert_lanes<std::uint64_t, std::uint64_t>>()
                           : vectorised<convert_lanes<std::uint32_t, std::uint32_t>>();
}

Handler narrowing_handler() { return vectorised<convert_lanes<std::uint32_t, std::uint64_t>>(); }

Handler extending_handler(Type to) {
  return to.width() > 32 ? vectorised<extend<std::uint64_t>>()
                         : vectorised<extend<std::uint32_t>>();
}

std::uint32_t extension_mode(Type from) {
  return 2 * from.width() + (from.is_signed() && from.count == 1);
}

Handler frame_address_handler() { return vectorised<frame_address>(); }

}  // namespace gpuhost::emulator::ptx
