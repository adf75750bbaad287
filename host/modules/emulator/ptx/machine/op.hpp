// An instruction as the simulator runs it: decoded once, and then executed for a whole warp.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "host/modules/emulator/runtime/analysis.hpp"

namespace gpuhost::emulator::ptx {

inline constexpr int warp_size = 32;

// A bit for each lane. A predicate register is one too.
using Mask = std::uint32_t;
inline constexpr Mask all_lanes = ~Mask{0};

// A value for each lane.
template <class T>
using Each = std::array<T, warp_size>;

// Where an operand's 32 values lie side by side. Each has 8 bytes if its type has, and else 4; a
// reader ignores the bits above its type. Numbers and special registers are laid out like ordinary
// registers, so a handler need not tell them apart.
struct Slot {
  enum Bank : std::uint32_t {
    registers,  // of the running function
    numbers,    // of the running function
    launch,     // the kernel's parameters, and the sizes of the grid
    block,      // %ctaid
    thread,     // %tid and %laneid
    bank_count,
  };

  std::uint32_t bank;
  std::uint32_t offset;  // in bytes
};

struct Op;
struct Warp;

// Executes `op` for `lanes`, of which there is at least one. Returns the op to go on with, which is
// `op.next()` unless the lanes branch, or null once they cannot go on.
using Handler = const Op* (*)(Warp& warp, const Op& op, Mask lanes);

struct Op {
  Handler run;
  const Slot* slots;    // in the order in which the decoder named them
  std::uint32_t guard;  // a predicate's offset among the registers; the one at 0 is always true
  Mask guard_flip;      // all ones for @!p
  std::int64_t offset;  // of an address, or from a branch to its target
  std::uint32_t mode;   // whatever else the handler needs to know
  Site site;            // its place in the source

  // For an op that compares: a bit for each slot that it reads, by the size of its lanes.
  std::uint8_t narrow_inputs;
  std::uint8_t wide_inputs;

  bool is_library;  // under analyses: it comes from CUB, cooperative groups or the like

  std::uint32_t number;  // of its Instruction in Kernel::code

  bool decides() const { return (narrow_inputs | wide_inputs) != 0; }
  Slot operator[](int index) const { return slots[index]; }
  const Op* next() const { return this + 1; }
};

// What a handler throws to stop the launch.
struct Fault {
  cudaError_t code;
  int lane;
  std::string cause;
};

}  // namespace gpuhost::emulator::ptx
