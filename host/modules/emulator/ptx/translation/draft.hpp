// A function between decoding and running. Its registers are still numbered without limit, and its
// ops stand in the order of the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "host/modules/emulator/ptx/machine/code.hpp"

namespace gpuhost::emulator::ptx {

// In the bank of registers, Slot::offset is an index into Draft::register_bytes for now.
struct Use {
  Slot slot;
  Type type;
  bool writes = false;

  bool is_register() const { return slot.bank == Slot::registers; }
};

struct DraftOp {
  Op op{};  // without its slots and its guard
  std::vector<Use> uses;
  std::optional<std::uint32_t> guard;
  std::optional<std::size_t> target;  // of a branch: the index of an op
  bool leaves = false;                // those lanes that execute it do not come to the next op
  bool is_copy = false;
  bool decides = false;

  // For the Flow that it may get under analyses.
  Role role = Role::other;
  StateSpace space = StateSpace::global;
  unsigned element_bytes = 0;
  LocalArray array;

  // For counting. Of a statement's ops, only the one that does its work has these.
  const Statement* statement = nullptr;
  Instruction cost;
  bool has_absorbed = false;  // the assembler makes one instruction of it and an earlier op
  bool drops_result = false;  // an atomic whose result nothing waits for
  bool keeps_loop = false;    // it branches back to a loop that must not be unrolled
};

// From the first op of a loop to its last.
struct Extent {
  std::size_t first;
  std::size_t last;
};

struct Draft {
  std::vector<DraftOp> ops;  // the last one leaves, and has no guard
  std::vector<std::uint32_t> register_bytes;
  std::vector<Extent> outermost_loops;  // once they are in order
};

// Puts the ops in an order in which only the last op of a loop branches backward (order.cpp).
void put_in_order(Draft& draft);

// Drops needless copies, lets registers share storage, and gives the function its ops. It adds
// their costs to `code` (registers.cpp).
void finish(Draft draft, Function& function, KernelCode& code);

}  // namespace gpuhost::emulator::ptx
