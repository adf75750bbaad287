// The eleven steps: their names, their buffers and what each must leave there.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/verdict.hpp>

#include <array>
#include <optional>

#include "number.hpp"

namespace cla {

struct Step {
  const char* kernel;
  const char* summary;
};

inline constexpr std::array<Step, 11> steps{{
    {"bit_gp", "For each bit, g = a and b, p = a xor b"},
    {"group_gp", "g and p of each group, from its 32 bits"},
    {"section_gp", "g and p of each section, from its 32 groups"},
    {"super_section_gp", "g and p of each super section, from 32 sections"},
    {"super_super_section_gp", "g and p of each super-super section, likewise"},
    {"super_super_section_carries", "One thread ripples c through those, starting at 0"},
    {"super_section_carries", "c of each super section, from its block's carry-in"},
    {"section_carries", "c of each section, from its super section's carry-in"},
    {"group_carries", "c of each group, from its section's carry-in"},
    {"bit_carries", "c of each bit, from its group's carry-in"},
    {"sum_bits", "For each bit, sum = a xor b xor c of the bit below"},
}};

struct WrongStep {
  std::string message;
  bool is_unwritten;
};

// The buffers behind a Circuit.
class CircuitBuffers {
 public:
  CircuitBuffers(gpuhost::Device& device, const Addition& addition);

  Circuit circuit() const;

  // Judges every step, and names the first that is wrong.
  void verify(gpuhost::Verdict& verdict, const Addition& addition) const;

 private:
  struct LevelBuffers {
    gpuhost::Buffer<Bit> generate, propagate, carry;
  };

  // Among steps 1 to 10.
  std::optional<WrongStep> first_wrong_step(const Addition& addition) const;

  gpuhost::Buffer<Bit> a_, b_, sum_;
  std::array<LevelBuffers, 5> levels_;
};

}  // namespace cla
