#include "steps.hpp"

#include <fmt/core.h>

#include <gpuhost/rounding_up.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "mismatch.hpp"

namespace cla {
namespace {

struct LevelName {
  const char* member;  // of Circuit
  const char* item;
};

constexpr std::array<LevelName, 5> level_names{{{"bits", "bit"},
                                                {"groups", "group"},
                                                {"sections", "section"},
                                                {"super_sections", "super section"},
                                                {"super_super_sections", "super-super section"}}};

std::size_t blocks_of(std::size_t items) { return gpuhost::divide_up(items, block_size); }

// What a level must hold, packed. It comes from the reference sum and from integer additions, so it
// shares no logic with the adders that it judges.
struct ExpectedLevel {
  explicit ExpectedLevel(std::size_t count) : generate(count), propagate(count), carry(count) {}
  Number generate, propagate, carry;
};

ExpectedLevel expected_bits(const Addition& addition) {
  const auto& [a, b, sum] = addition;
  ExpectedLevel bits(a.bits);
  for (std::size_t i = 0; i < a.limbs.size(); ++i) {
    const Limb generate = bits.generate.limbs[i] = a.limbs[i] & b.limbs[i];
    const Limb propagate = bits.propagate.limbs[i] = a.limbs[i] ^ b.limbs[i];
    // A bit that propagates has a 0 in the sum exactly if a carry passes through it.
    bits.carry.limbs[i] = generate | (propagate & ~sum.limbs[i]);
  }
  return bits;
}

ExpectedLevel expected_parents(const ExpectedLevel& children) {
  ExpectedLevel parents(blocks_of(children.carry.bits));
  for (std::size_t parent = 0; parent < parents.carry.bits; ++parent) {
    const std::size_t first = parent * block_size;
    const std::size_t width = std::min(block_size, children.carry.bits - first);
    const Limb mask = (Limb{1} << width) - 1;
    const Limb generate = children.generate.bits_from(first) & mask;
    const Limb propagate = children.propagate.bits_from(first) & mask;
    parents.generate.set_bit(parent, (generate | propagate) + generate > mask);
    parents.propagate.set_bit(parent, propagate == mask);
    parents.carry.set_bit(parent, children.carry.bit(first + width - 1) == 1);
  }
  return parents;
}

struct WrongStep {
  std::size_t step;
  std::size_t level;
  const char* array;
  Mismatch mismatch;
};

// Among steps 1 to 10.
std::optional<WrongStep> first_wrong_step(const Wires& wires, const Addition& addition) {
  std::vector<ExpectedLevel> expected;
  std::size_t step = 1;
  for (std::size_t i = 0; i < wires.levels.size(); ++i, ++step) {
    expected.push_back(i == 0 ? expected_bits(addition) : expected_parents(expected.back()));
    const Mismatch generate = compare(wires.levels[i].generate, expected[i].generate);
    // Textbooks define propagate as a xor b or as a or b, which differ only beside a generate.
    const Mismatch propagate =
        compare(wires.levels[i].propagate, expected[i].propagate, &expected[i].generate);
    if (generate && (!propagate || generate.index <= propagate.index)) {
      return WrongStep{step, i, "generate", generate};
    }
    if (propagate) return WrongStep{step, i, "propagate", propagate};
  }
  for (std::size_t i = wires.levels.size(); i-- > 0; ++step) {
    const Mismatch carry = compare(wires.levels[i].carry, expected[i].carry);
    if (carry) return WrongStep{step, i, "carry", carry};
  }
  return std::nullopt;
}

std::string begin_at(std::size_t step) {
  return fmt::format("begin with step {} of {}, kernel {}: ", step, steps.size(),
                     steps[step - 1].kernel);
}

}  // namespace

void Wires::allocate_ends(gpuhost::Device& device, const Addition& addition, std::size_t extra) {
  a = device.input("a", addition.a.unpack(0, addition.a.bits));
  b = device.input("b", addition.b.unpack(0, addition.b.bits));
  sum = device.output<Bit>("sum", a.size() + extra);
}

void Wires::verify_sum(gpuhost::Verdict& verdict, const Addition& addition) const {
  const Mismatch mismatch = compare(sum, addition.sum);
  verdict.expect(!mismatch, mismatch.describe("sum"));
}

void Wires::allocate_all(gpuhost::Device& device, const Addition& addition) {
  allocate_ends(device, addition, 0);
  for (std::size_t i = 0, count = a.size(); i < levels.size(); ++i, count = blocks_of(count)) {
    const std::string name = level_names[i].member;
    levels[i] = {device.scratch<Bit>(name + ".generate", count),
                 device.scratch<Bit>(name + ".propagate", count),
                 device.scratch<Bit>(name + ".carry", count)};
  }
}

void Wires::verify_steps(gpuhost::Verdict& verdict, const Addition& addition) const {
  const std::optional<WrongStep> wrong = first_wrong_step(*this, addition);
  if (!wrong) {
    const Mismatch in_sum = compare(sum, addition.sum);
    verdict.expect(!in_sum, begin_at(steps.size()) + in_sum.describe("sum"));
    return;
  }
  const auto [member, item] = level_names[wrong->level];
  const std::string message =
      begin_at(wrong->step) +
      wrong->mismatch.describe(fmt::format("{}.{}", member, wrong->array), item);
  // The host fills the buffers with such bytes. What follows from them would only distract.
  if (wrong->mismatch.got > 1) {
    return verdict.fail(message + "; a value above 1 was probably never written");
  }
  const Mismatch in_sum = compare(sum, addition.sum);
  verdict.fail(message + (in_sum ? "; " + in_sum.describe("sum") : ", though the sum is right"));
}

Circuit Wires::circuit() const {
  const auto level = [this](std::size_t i) {
    const auto& [generate, propagate, carry] = levels[i];
    return Level{carry.size(), generate.data(), propagate.data(), carry.data()};
  };
  return {a.data(), b.data(), sum.data(), level(0), level(1), level(2), level(3), level(4)};
}

}  // namespace cla
