// Turns one statement into ops. Each opcode has a function that takes the modifiers which it knows,
// names the operands, and picks a handler:
//
//   void decode_active_mask(Decoder& d) { d.write(0, d.take_type()).emit(active_mask); }
//
// The handler then finds the operands in the order in which they were named, here the result at
// op[0]. A modifier that nobody takes makes the instruction a missing one, so none is ever ignored
// by mistake. Arithmetic has a shorter way on top of this: see arithmetic/lanewise.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "host/modules/emulator/ptx/machine/op.hpp"
#include "host/modules/emulator/ptx/syntax/tree.hpp"

namespace gpuhost::emulator::ptx {

// What a decoding function throws for a form that the simulator lacks.
struct Missing {};

class Decoder {
 public:
  virtual std::string_view opcode() const = 0;  // "ld"

  // Modifiers are named without their dots, and each can be taken once.
  virtual bool take(std::string_view modifier) = 0;
  // The index of the leftmost modifier that is among these, or -1.
  virtual int take_one_of(std::initializer_list<std::string_view> modifiers) = 0;
  virtual Type take_type() = 0;         // the leftmost; throws Missing if none is left
  virtual StateSpace take_space() = 0;  // generic if none is named

  virtual std::size_t operand_count() const = 0;
  virtual const Operand& operand(std::size_t index) const = 0;  // throws BadCode if there is none

  // Each of these gives the op its next slot. A register that is wider than `type` is cut to fit
  // when it is read, and extended when it is written. A predicate may be negated, a result may be
  // `_`, and a vector of one stands for its element. A result may share a slot with an input.
  virtual Decoder& read(const Operand& operand, Type type) = 0;
  virtual Decoder& write(const Operand& operand, Type type) = 0;
  Decoder& read(std::size_t index, Type type) { return read(operand(index), type); }
  Decoder& write(std::size_t index, Type type) { return write(operand(index), type); }
  Decoder& read_number(std::uint64_t bits, Type type) { return read(number_operand(bits), type); }

  // A slot for each element of a vector, which must have `count` of them.
  virtual Decoder& read_vector(const Operand& operand, Type type, std::size_t count) = 0;
  virtual Decoder& write_vector(const Operand& operand, Type type, std::size_t count) = 0;

  // [base+offset]: a slot of 8 bytes for the base. The offset goes to Op::offset.
  virtual Decoder& address(const Operand& operand, StateSpace space) = 0;

  // A register of its own, to pass a value from one op of this statement to the next.
  virtual Operand temporary(Type type) = 0;

  // The flag of add.cc and addc, as a register of 32 bits.
  static Operand carry() { return {.kind = Operand::name, .text = "%carry"}; }

  // The next op compares, so its inputs tell whether a loop is getting anywhere.
  virtual Decoder& decides() = 0;

  // Completes an op. A statement may become several.
  virtual void emit(Handler handler, std::uint32_t mode = 0) = 0;

  // Makes the lanes wait until all of their warp that have not exited are here, as .sync.aligned
  // asks. Call it before naming any operand.
  virtual void gather_warp() = 0;

  // The rest serves only instructions that move data or change the flow.

  // The elements of a vector, or the two halves of a .b128 register, or else the operand itself.
  virtual std::vector<Operand> elements(const Operand& operand) = 0;

  // A whole op, which is left out where its readers can use `from` instead.
  virtual void copy(const Operand& to, const Operand& from, Type type) = 0;

  // Like `address`, with the 4 bytes that suffice for shared and local memory.
  virtual Decoder& short_address(const Operand& operand) = 0;

  // What a .param address really leads to: local memory for a call, and global for a kernel.
  virtual StateSpace space_of_parameter(const Operand& address) = 0;

  // The value at such an address, if that is at a fixed place among the kernel's parameters.
  virtual std::optional<Operand> kernel_parameter(const Operand& address, Type type) = 0;

  virtual bool is_predicate(const Operand& operand) = 0;

  // What the function goes on to do with a result.
  virtual Purpose purpose_of(const Operand& result) = 0;

  // The next op is the load, store or atomic itself. Its first slot is the address.
  virtual void accesses(StateSpace space, unsigned element_bytes) = 0;

  // This statement may wait for another block.
  virtual void polls() = 0;

  // Each of these is a whole op. `condition` takes the place of the statement's guard.
  virtual void branch(std::string_view label, const std::optional<Operand>& condition) = 0;
  virtual void call(const Operand& callee, const Operand& arguments, const Operand& results) = 0;
  virtual void leave(Handler handler) = 0;  // no lane goes on from it
  virtual std::vector<std::string_view> branch_targets(std::string_view table) = 0;

 protected:
  ~Decoder() = default;
};

// By opcode. Each file of instructions has a function that adds its own; see instruction_set.cpp.
using InstructionSet = std::map<std::string_view, void (*)(Decoder&)>;

const InstructionSet& instruction_set();

}  // namespace gpuhost::emulator::ptx
