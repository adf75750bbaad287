// What the race detector remembers of one access, in 8 bytes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "host/modules/emulator/runtime/analysis.hpp"

namespace gpuhost::emulator {

// A block and its own time, which rises with each of its barriers, collectives and fences. The
// upper bits count the blocks from 1, in the order in which they began; see Ordering.
using Moment = std::uint64_t;
inline constexpr unsigned moment_bits = 34;

// What an access is for, as far as races are concerned.
enum class Role : unsigned {
  read,
  peek,            // a plain read whose value is only compared
  read_only_read,  // __ldg, or through a const __restrict__ pointer
  write,
  volatile_read,  // of data
  poll,           // a volatile read of a flag
  volatile_write,
  atomic_read,
  atomic_write,  // whose result may be looked at
  blind_atomic,  // whose result is not
  block_atomic,
};

// Who touched a place, when and how.
class Access {
 public:
  Access() = default;
  Access(Moment moment, unsigned thread, Role role, Site site)
      : bits_(moment << 30 | thread << 20 | std::min(static_cast<unsigned>(site), 0xFFFFU) << 4 |
              static_cast<unsigned>(role)) {}

  Moment moment() const { return bits_ >> 30; }
  unsigned thread() const { return bits_ >> 20 & 1023; }
  // There is room for 65,535 sites, and all later ones are unknown.
  Site site() const {
    const unsigned number = bits_ >> 4 & 0xFFFF;
    return static_cast<Site>(number == 0xFFFF ? ~0U : number);
  }
  Role role() const { return static_cast<Role>(bits_ & 15); }
  bool operator==(const Access&) const = default;

  // The same access by a later lane of the warp.
  Access moved_by(unsigned lanes) const { return Access(bits_ + (std::uint64_t{lanes} << 20)); }

  bool exists() const { return bits_ != 0; }
  bool is_plain() const { return role() <= Role::write; }
  bool is_atomic() const { return role() >= Role::atomic_read; }
  bool writes() const {
    return role() == Role::write || role() == Role::volatile_write || role() >= Role::atomic_write;
  }

  AccessKind kind() const {
    if (role() == Role::block_atomic) return AccessKind::block_atomic;
    if (is_atomic()) return writes() ? AccessKind::atomic_write : AccessKind::atomic_read;
    if (is_plain()) return writes() ? AccessKind::write : AccessKind::read;
    return writes() ? AccessKind::volatile_write : AccessKind::volatile_read;
  }

 private:
  explicit Access(std::uint64_t bits) : bits_(bits) {}

  // Not bit-fields: GCC stores those piece by piece, and the next load stalls on the pieces.
  std::uint64_t bits_ = 0;
};

}  // namespace gpuhost::emulator
