// Follows a value through a function, to tell what it is read for. That separates a flag, on which
// a thread decides whether to go on, from data.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "host/modules/emulator/ptx/translation/names.hpp"

namespace gpuhost::emulator::ptx {

class Purposes {
 public:
  explicit Purposes(const Body& body);

  // Of the registers in the operand that a statement writes.
  Purpose of(const Operand& result) const;

 private:
  void find_later_members(const Body& body);
  bool is_only_copied(const Operand& result) const;

  // Calls `passes_on` for each statement that reads the value. If that returns true, the
  // statement's own result is followed too. Returns how many registers have carried the value.
  template <class PassesOn>
  std::size_t follow(const Operand& result, PassesOn passes_on) const;

  std::unordered_map<std::string_view, std::vector<const Statement*>> readers_;
  std::unordered_set<const Operand*> later_members_;  // the results of those loads
};

}  // namespace gpuhost::emulator::ptx
