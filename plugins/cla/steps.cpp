#include "steps.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::size_t blocks_of(std::size_t items) { return (items + block_size - 1) / block_size; }

// What a level must hold, packed. It comes from the reference sum and from integer additions, so it
// shares no logic with the adders that it judges.
struct ExpectedLevel {
  explicit ExpectedLevel(std::size_t count) : generate(count), propagate(count), carry(count) {}
  Number generate, propagate, carry;
};

ExpectedLevel expected_bits(const Addition& addition) {
  ExpectedLevel bits(addition.bits());
  for (std::size_t i = 0; i < addition.a.limbs().size(); ++i) {
    const Limb generate = addition.a.limbs()[i] & addition.b.limbs()[i];
    const Limb propagate = addition.a.limbs()[i] ^ addition.b.limbs()[i];
    bits.generate.limbs()[i] = generate;
    bits.propagate.limbs()[i] = propagate;
    // A bit that propagates has a 0 in the sum exactly if a carry passes through it.
    bits.carry.limbs()[i] = generate | (propagate & ~addition.sum.limbs()[i]);
  }
  return bits;
}

ExpectedLevel expected_parents(const ExpectedLevel& children) {
  const std::size_t count = children.carry.bits();
  ExpectedLevel parents(blocks_of(count));
  for (std::size_t first = 0; first < count; first += block_size) {
    const std::size_t width = std::min(block_size, count - first);
    const Limb mask = (Limb{1} << width) - 1;
    const Limb generate = children.generate.limbs()[first / limb_bits] >> first % limb_bits & mask;
    const Limb propagate =
        children.propagate.limbs()[first / limb_bits] >> first % limb_bits & mask;
    const std::size_t parent = first / block_size;
    parents.generate.set_bit(parent, (generate | propagate) + generate > mask);
    parents.propagate.set_bit(parent, propagate == mask);
    parents.carry.set_bit(parent, children.carry.bit(first + width - 1) == 1);
  }
  return parents;
}

std::string begin_at(std::size_t step) {
  return fmt::format("begin with step {} of {}, kernel {}", step, steps.size(),
                     steps[step - 1].kernel);
}

WrongStep blame(std::size_t step, const Mismatch& mismatch, const LevelName& level,
                std::string_view array) {
  const bool is_unwritten = mismatch.got > 1;  // the host fills the buffers with such bytes
  return {fmt::format("{}: {}{}", begin_at(step),
                      mismatch.describe(fmt::format("{}.{}", level.member, array), level.item),
                      is_unwritten ? "; a value above 1 was probably never written" : ""),
          is_unwritten};
}

}  // namespace

CircuitBuffers::CircuitBuffers(gpuhost::Device& device, const Addition& addition) {
  std::size_t count = addition.bits();
  a_ = device.input("a", addition.a.unpack(0, count));
  b_ = device.input("b", addition.b.unpack(0, count));
  sum_ = device.output<Bit>("sum", count);
  for (std::size_t i = 0; i < levels_.size(); ++i, count = blocks_of(count)) {
    const std::string name = level_names[i].member;
    levels_[i] = {device.scratch<Bit>(name + ".generate", count),
                  device.scratch<Bit>(name + ".propagate", count),
                  device.scratch<Bit>(name + ".carry", count)};
  }
}

Circuit CircuitBuffers::circuit() const {
  const auto level = [this](std::size_t i) {
    const auto& [generate, propagate, carry] = levels_[i];
    return Level{carry.size(), generate.data(), propagate.data(), carry.data()};
  };
  return {a_.data(), b_.data(), sum_.data(), level(0), level(1), level(2), level(3), level(4)};
}

std::optional<WrongStep> CircuitBuffers::first_wrong_step(const Addition& addition) const {
  std::vector<ExpectedLevel> expected;
  std::size_t step = 1;
  for (std::size_t i = 0; i < levels_.size(); ++i, ++step) {
    expected.push_back(i == 0 ? expected_bits(addition) : expected_parents(expected.back()));
    const Mismatch generate = compare(levels_[i].generate, expected[i].generate);
    // Textbooks define propagate as a xor b or as a or b, which differ only beside a generate.
    const Mismatch propagate =
        compare(levels_[i].propagate, expected[i].propagate, &expected[i].generate);
    if (generate && (!propagate || generate.index <= propagate.index)) {
      return blame(step, generate, level_names[i], "generate");
    }
    if (propagate) return blame(step, propagate, level_names[i], "propagate");
  }
  for (std::size_t i = levels_.size(); i-- > 0; ++step) {
    const Mismatch carry = compare(levels_[i].carry, expected[i].carry);
    if (carry) return blame(step, carry, level_names[i], "carry");
  }
  return std::nullopt;
}

void CircuitBuffers::verify(gpuhost::Verdict& verdict, const Addition& addition) const {
  const std::optional<WrongStep> wrong = first_wrong_step(addition);
  // Until a step is written, what follows from it would only distract.
  if (wrong && wrong->is_unwritten) return verdict.fail(wrong->message);
  const Mismatch sum = compare(sum_, addition.sum);
  if (wrong) {
    verdict.fail(wrong->message + (sum ? "; " + sum.describe("sum") : ", though the sum is right"));
  } else {
    verdict.expect(!sum, begin_at(steps.size()) + ": " + sum.describe("sum"));
  }
}

}  // namespace cla
