#include "host/modules/emulator/ptx/translation/purposes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>

namespace gpuhost::emulator::ptx {
namespace {

constexpr std::size_t most_carriers = 200;

bool is_one_of(const Statement& statement, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, statement.mnemonic.substr(0, statement.mnemonic.find('.'))) >
         0;
}

// An unoptimised build passes everything through calls and the stack.
bool stores_to_stack(const Statement& statement) {
  return statement.mnemonic.starts_with("st.param") || statement.mnemonic.starts_with("st.local") ||
         (is_one_of(statement, {"st"}) && !statement.operands[0].parts.empty() &&
          statement.operands[0].parts[0].text == "%SP");
}

// "32" for ld.global.v4.f32.
std::string_view width_of(const Statement& load) {
  return load.mnemonic.substr(load.mnemonic.find_last_not_of("0123456789") + 1);
}

std::int64_t offset_of(const Statement& load) {
  return static_cast<std::int64_t>(load.operands[1].number);
}

}  // namespace

Purposes::Purposes(const Body& body) {
  for (const Statement& statement : body.statements) {
    const std::vector<Operand>& operands = statement.operands;
    const bool has_result = !operands.empty() && operands[0].kind != Operand::address &&
                            !is_one_of(statement, {"brx", "bar", "barrier", "nanosleep", "call"});
    for (std::size_t i = has_result ? 1 : 0; i < operands.size(); ++i) {
      for_each_name(operands[i],
                    [&](std::string_view name) { readers_[name].push_back(&statement); });
    }
  }
  find_later_members(body);
}

// An array's elements are all loaded with one width. A load that lies behind one of another width,
// from the same base address, is of a struct's later member or of its padding.
void Purposes::find_later_members(const Body& body) {
  std::unordered_map<std::string_view, std::vector<const Statement*>> loads_by_base;
  for (const Statement& statement : body.statements) {
    if (!is_one_of(statement, {"ld"}) || statement.operands.size() < 2) continue;
    const std::vector<Operand>& base = statement.operands[1].parts;
    if (!base.empty()) loads_by_base[base[0].text].push_back(&statement);
  }
  for (const auto& [base, loads] : loads_by_base) {
    std::map<std::string_view, std::int64_t> first_by_width;
    for (const Statement* load : loads) {
      std::int64_t& first = first_by_width.try_emplace(width_of(*load), INT64_MAX).first->second;
      first = std::min(first, offset_of(*load));
    }
    for (const Statement* load : loads) {
      for (const auto& [width, first] : first_by_width) {
        if (width != width_of(*load) && first < offset_of(*load)) {
          later_members_.insert(load->operands.data());
        }
      }
    }
  }
}

template <class PassesOn>
std::size_t Purposes::follow(const Operand& result, PassesOn passes_on) const {
  std::vector<std::string_view> carriers;
  const auto carry = [&](std::string_view name) {
    if (std::ranges::count(carriers, name) == 0) carriers.push_back(name);
  };
  for_each_name(result, carry);
  for (std::size_t i = 0; i < carriers.size() && carriers.size() <= most_carriers; ++i) {
    const auto readers = readers_.find(carriers[i]);
    if (readers == readers_.end()) continue;
    for (const Statement* reader : readers->second) {
      if (passes_on(*reader)) for_each_name(reader->operands[0], carry);
    }
  }
  return carriers.size();
}

bool Purposes::is_only_copied(const Operand& result) const {
  bool is_used = false;
  follow(result, [&](const Statement& reader) {
    // nvcc packs and unpacks a struct's bytes with these.
    const bool moves = is_one_of(reader, {"mov", "cvt", "prmt", "selp", "shfl", "shr"});
    is_used |= !moves && !is_one_of(reader, {"st"});
    return moves;
  });
  return !is_used;
}

Purpose Purposes::of(const Operand& result) const {
  if (later_members_.contains(&result) && is_only_copied(result)) return Purpose::rest_of_struct;
  bool is_lost = false;
  bool is_compared = false;
  bool is_used = false;
  const std::size_t carriers = follow(result, [&](const Statement& reader) {
    if (is_one_of(reader, {"mov", "cvt", "and", "or", "xor", "not", "shl", "shr", "bfe", "prmt",
                           "add", "sub", "shfl", "selp", "min", "max", "abs"})) {
      return true;
    }
    is_lost |= stores_to_stack(reader);
    (is_one_of(reader, {"setp", "set"}) ? is_compared : is_used) = true;
    return false;
  });
  if (is_lost || carriers > most_carriers) return Purpose::unknown;
  if (is_compared) return is_used ? Purpose::compared : Purpose::only_compared;
  return is_used || carriers > 1 ? Purpose::data : Purpose::none;
}

}  // namespace gpuhost::emulator::ptx
