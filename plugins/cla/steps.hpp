// The eleven steps: their names, their buffers and what each must leave there.
#pragma once

#include <gpuhost/device.hpp>
#include <gpuhost/verdict.hpp>

#include <array>

#include "number.hpp"

namespace cla {

struct Step {
  const char* kernel;
  const char* summary;
};

inline constexpr std::array<Step, 11> steps{{
    {"bit_gp", "A thread a bit: generate g = a and b, propagate p = a xor b"},
    {"group_gp", "A thread a group of 32 bits: g of the highest bit without p; p if all have it"},
    {"section_gp", "A thread a section: g and p likewise, from its 32 groups"},
    {"super_section_gp", "A thread a super section: g and p from its 32 sections"},
    {"super_super_section_gp",
     "A thread a super-super section: g and p from its 32 super sections"},
    {"super_super_section_carries", "One thread ripples c = g or (p and c below), from carry-in 0"},
    {"super_section_carries", "A thread a super section: c from g, p and its parent's carry-in"},
    {"section_carries", "A thread a section: c from its super section's carry-in"},
    {"group_carries", "A thread a group: c from its section's carry-in"},
    {"bit_carries", "A thread a bit: c from its group's carry-in"},
    {"sum_bits", "A thread a bit: sum = a xor b xor the carry from below"},
}};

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

  // What is wrong with the first of steps 1 to 10 that is; empty if none is.
  std::string first_wrong_step(const Addition& addition) const;

  gpuhost::Buffer<Bit> a_, b_, sum_;
  std::array<LevelBuffers, 5> levels_;
};

}  // namespace cla
