// What an engine tells the counter about each of a kernel's instructions, before any has run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/modules/emulator/runtime/analysis.hpp"

namespace gpuhost::emulator {

// The part of a multiprocessor that does an instruction's work.
enum class Unit : std::uint8_t {
  none,  // it only needs to be issued, if that
  float32,
  float64,
  float16,
  logic,
  multiply,  // of integers
  special,
  tensor,
  shuffle,
  memory,
  // A warp cannot start later instructions ahead of these.
  branch,
  barrier,
  count
};

enum class Memory : std::uint8_t { global, shared, constant, local };

// How the lanes of a request that meet at one address are served.
enum class Access : std::uint8_t {
  load,
  uncached_load,  // it goes past L1
  store,
  atomic,        // in turn
  float_atomic,  // more slowly; in shared memory each lane tries again until it wins
  swap,          // compare and swap
  joint_atomic,  // as one: the assembler lets the warp work out its total first
};

inline bool is_atomic(Access access) { return access >= Access::atomic; }

struct Instruction {
  Site site{};
  Unit unit = Unit::none;
  std::uint8_t issued = 0;  // the instructions of machine code that it becomes
  std::uint8_t uses = 0;    // of the unit
  std::uint8_t steps = 0;   // of plain arithmetic that its result waits for besides

  // A range of KernelCode::registers: first those that it reads, and then those that it writes.
  std::uint32_t first_register = 0;
  std::uint8_t inputs = 0;
  std::uint8_t outputs = 0;

  bool is_written = false;  // it stands in the kernel's text, and does more than move a value
  bool has_condition = false;
  bool is_division = false;   // of integers, by a number that only the run knows
  bool widens_float = false;  // to a double
  std::uint8_t skipped =
      0;  // of a branch that becomes a predicate: what is issued though no lane runs it
  std::uint8_t unrolled = 0;  // of a loop's branch: the iterations that the assembler makes one

  Access access = Access::load;
  bool follows_stores = false;  // a load that cannot start ahead of them, lest they overlap
  std::uint8_t bytes = 0;   // for each lane; if not 0, the engine reports the addresses at op[0]
  std::uint8_t space = 0;   // for the engine's own use then
  std::uint32_t flops = 0;  // for each lane
};

struct SharedArray {
  std::string name;
  std::uint32_t address = 0;
};

struct KernelCode {
  std::vector<Instruction> instructions;
  std::vector<std::uint32_t> registers;
  std::uint32_t register_count = 0;
  std::vector<SharedArray> arrays;  // ascending
  bool has_global_atomics = false;
};

}  // namespace gpuhost::emulator
