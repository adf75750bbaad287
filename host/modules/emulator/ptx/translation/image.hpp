// The device code of one program or library: its modules, linked by name, and their variables.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/modules/emulator/ptx/binary/fat_binary.hpp"
#include "host/modules/emulator/ptx/machine/code.hpp"

namespace gpuhost::emulator::ptx {

class Image;
struct LinkedModule;

// Its own address is what device code gets as the function's.
struct FunctionDefinition {
  const Routine& routine;
  const LinkedModule& module;
  const Image& image;
  mutable std::unique_ptr<Kernel> kernel;  // once it has been launched or asked about
};

struct VariableDefinition {
  const Variable& variable;
  const LinkedModule& module;
  void* address = nullptr;  // null for a shared one, which each kernel places for itself
};

// What the names in a module stand for, also those that another module defines.
struct LinkedModule {
  FatBinary binary;
  ModuleTree tree;
  std::map<std::string_view, FunctionDefinition*> functions;
  std::map<std::string_view, VariableDefinition*> variables;
};

class Image {
 public:
  // Each must have PTX. Throws BadCode, or MachineError if its variables find no room.
  explicit Image(std::vector<FatBinary> binaries);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  // By the name that the host's code has registered. Null if there is none.
  FunctionDefinition* function(std::string_view name) const;
  const VariableDefinition* variable(std::string_view name) const;

  const std::deque<FunctionDefinition>& functions() const { return functions_; }
  std::vector<Range> constants() const;

  // The device functions to which a pointer can lead.
  std::vector<const FunctionDefinition*> pointed_to() const;

  // Gives the variables their initial values again.
  void reset();

 private:
  // Frees a variable's memory.
  struct Release {
    void operator()(void* address) const;
  };

  void link();
  void initialise(const VariableDefinition& definition);

  std::deque<LinkedModule> modules_;
  std::deque<FunctionDefinition> functions_;
  std::deque<VariableDefinition> variables_;
  std::vector<std::unique_ptr<void, Release>> memory_;
};

// As its author wrote it: "tile" for "_ZZ9transposePfE4tile".
std::string source_name(std::string_view symbol);

// The kernel with all that it calls (kernel_plan.cpp). Throws BadCode.
std::unique_ptr<Kernel> translate_kernel(const FunctionDefinition& definition);

}  // namespace gpuhost::emulator::ptx
