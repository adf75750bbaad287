// A kernel that is ready to run: the ops of its functions, and what they expect to find.
#pragma once

#include <gpuhost/rounding_up.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "host/modules/emulator/counts/instruction.hpp"
#include "host/modules/emulator/ptx/machine/marks.hpp"
#include "host/modules/emulator/ptx/machine/op.hpp"
#include "host/modules/emulator/ptx/syntax/tree.hpp"
#include "host/modules/emulator/runtime/engine.hpp"
#include "host/modules/emulator/runtime/reach.hpp"

namespace gpuhost::emulator::ptx {

// Memory that vector instructions can use. It starts as zeros, and only ever grows.
class Storage {
 public:
  std::byte* data() const { return const_cast<std::byte*>(lines_.data()->bytes); }
  std::size_t size() const { return lines_.size() * sizeof(Line); }
  void reserve(std::size_t bytes) {
    if (bytes > size()) lines_.resize(round_up(bytes, sizeof(Line)) / sizeof(Line));
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::vector<Line> lines_ = std::vector<Line>(1);
};

// How much of a bank a value of this type takes.
inline std::uint32_t slot_bytes(Type type) {
  return type.kind == Type::predicate ? sizeof(Mask) : (type.width() > 32 ? 8 : 4) * warp_size;
}

// Gives one lane of a slot its value.
void set_lane(std::byte* slot, Type type, int lane, std::uint64_t value);

// A parameter or a result, within the local memory of a call.
struct Stretch {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

struct Function;
class BuiltinCall;

// A function that the GPU's driver supplies, such as vprintf. It is called for one lane at a time.
using Builtin = std::uint64_t (*)(const BuiltinCall& call);

struct CallSite {
  const Function* callee = nullptr;  // both are null in a call through a pointer
  Builtin builtin = nullptr;
  std::vector<Stretch> arguments;
  std::vector<Stretch> results;
};

struct Function {
  std::vector<Op> ops;
  std::vector<Slot> slots;  // the ops point into these
  Storage numbers;
  std::uint32_t register_bytes = 0;  // for a warp
  std::uint32_t local_bytes = 0;     // for a thread
  std::uint32_t local_alignment = 16;
  std::vector<Stretch> parameters;
  std::vector<Stretch> results;
  std::vector<CallSite> calls;
  std::vector<std::string> lacks;  // the names of its missing instructions

  // Under analyses; see values.hpp.
  std::vector<Flow> flows;
  std::uint32_t marked_registers = 0;
};

struct Launch;

// All that a special register or a kernel's parameter can depend on.
struct Standpoint {
  const Launch& launch;
  uint3 block{};
  unsigned thread = 0;
};

// A value that is put into a bank before any op reads it.
struct Preset {
  std::uint64_t (*value)(const Standpoint& from, const Preset& self);
  Type type;
  std::uint32_t argument;  // an axis, or an offset among the parameters
  std::uint32_t offset;    // in its bank
};

struct PresetBank {
  std::vector<Preset> presets;
  std::uint32_t bytes = 0;

  // `from.thread` is the first of a warp.
  void fill(std::byte* bank, Standpoint from, bool lanes_differ) const;
};

// A GPU keeps the first kibibyte of a block's shared memory for itself.
inline constexpr std::uint32_t reserved_shared_bytes = 1024;

struct SharedVariable {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
};

struct Kernel {
  KernelFacts facts;
  std::deque<Function> functions;                       // its own comes first
  std::map<std::uint64_t, const Function*> by_address;  // for calls through pointers
  std::array<PresetBank, Slot::bank_count> banks;
  std::uint32_t parameter_bytes = 0;
  std::vector<SharedVariable> shared;  // ascending; the last stands for all that are `extern`
  std::vector<Range> constants;
  KernelCode code;     // what its ops cost; empty under analyses
  bool polls = false;  // it reads global memory in a way that can wait for another block
  bool uses_heap = false;
};

}  // namespace gpuhost::emulator::ptx
