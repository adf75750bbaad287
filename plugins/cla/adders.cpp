#include "adders.hpp"

#include <algorithm>
#include <functional>

#include "mismatch.hpp"
#include "packed.hpp"
#include "peers.hpp"
#include "serial.hpp"
#include "steps.hpp"

namespace cla {
namespace {

using gpuhost::Buffer;
using gpuhost::Device;
using gpuhost::Launch;
using gpuhost::Verdict;

class RippleAdder final : public Adder {
 public:
  RippleAdder(Device& device, const Addition& addition)
      : addition_(addition),
        a_(device.input("a", addition.a.unpack(0, addition.bits()))),
        b_(device.input("b", addition.b.unpack(0, addition.bits()))),
        sum_(device.output<Bit>("sum", addition.bits() + 1)) {}

  void launch(const Launch&) override {
    add_serial_ripple(a_.data(), b_.data(), sum_.data(), a_.size());
  }
  void verify(Verdict& verdict) override {
    const Mismatch mismatch = compare(sum_, addition_.sum);
    verdict.expect(!mismatch, mismatch.describe("sum"));
  }

 private:
  const Addition& addition_;
  Buffer<Bit> a_, b_, sum_;
};

class LookaheadAdder final : public Adder {
 public:
  LookaheadAdder(Device& device, const Addition& addition)
      : addition_(addition), buffers_(device, addition) {}

  void launch(const Launch& launch) override {
    if (launch.variant == "serial-cla") {
      add_serial_cla(buffers_.circuit());
    } else {
      add_stepwise(buffers_.circuit(), launch.cuda_block);
    }
  }
  void verify(Verdict& verdict) override { buffers_.verify(verdict, addition_); }

 private:
  const Addition& addition_;
  CircuitBuffers buffers_;
};

// What the variants on packed bits have in common.
class LimbAdder : public Adder {
 public:
  LimbAdder(Device& device, const Addition& addition) : LimbAdder(device, addition, addition.sum) {}

  LimbAdder(Device& device, const Addition& addition, const Number& expected)
      : a_(device.input("a", addition.a.limbs())),
        b_(device.input("b", addition.b.limbs())),
        sum_(device.output<Limb>("sum", a_.size())),
        expected_(device.reference("expected", expected.limbs())) {
    device.count_bytes(3 * ((addition.bits() + 7) / 8));  // without the padding
  }

  // The sum leaves the device only if it is wrong.
  void verify(Verdict& verdict) override {
    if (verdict.expect_equal(sum_, expected_)) return;
    verdict.explain(compare(sum_.read(), expected_.read()).describe("sum"));
  }

 protected:
  Buffer<Limb> a_, b_, sum_, expected_;
};

class PackedAdder final : public LimbAdder {
 public:
  PackedAdder(Device& device, const Addition& addition)
      : LimbAdder(device, addition),
        notices_(device.zeroed<Notice>("notices", packed_tiles(a_.size()))) {}

  void launch(const Launch&) override {
    std::uint64_t serial = 0;
    if (after_another_) {
      add_packed(b_.data(), b_.data(), sum_.data(), a_.size(), notices_.data(), ++serial);
    }
    add_packed(a_.data(), b_.data(), sum_.data(), a_.size(), notices_.data(), ++serial);
  }

  // The host clears the notices outside the timed work, which is fair only if the kernel does not
  // need that. So it must also be right among the notices of another addition.
  void cross_check(gpuhost::Trial& trial) override {
    after_another_ = true;
    trial.run("the same operands, after another addition");
    after_another_ = false;
    verify(trial);
  }

 private:
  Buffer<Notice> notices_;
  bool after_another_ = false;
};

class CubAdder final : public LimbAdder {
 public:
  CubAdder(Device& device, const Addition& addition)
      : LimbAdder(device, addition),
        scratch_(device.scratch<unsigned char>("scratch", cub_scratch_bytes(a_.size()))) {}

  void launch(const Launch&) override {
    add_cub(a_.data(), b_.data(), sum_.data(), a_.size(), scratch_.data(), scratch_.size());
  }

 private:
  Buffer<unsigned char> scratch_;
};

class GmpAdder final : public LimbAdder {
 public:
  using LimbAdder::LimbAdder;
  void launch(const Launch&) override { add_gmp(a_.data(), b_.data(), sum_.data(), a_.size()); }
};

Number sum_without_carries(const Addition& addition) {
  Number sum(addition.bits());
  std::ranges::transform(addition.a.limbs(), addition.b.limbs(), sum.limbs().begin(),
                         std::bit_xor{});
  return sum;
}

class CarrylessAdder final : public LimbAdder {
 public:
  CarrylessAdder(Device& device, const Addition& addition)
      : LimbAdder(device, addition, sum_without_carries(addition)) {}

  void launch(const Launch&) override { add_floor(a_.data(), b_.data(), sum_.data(), a_.size()); }
};

}  // namespace

std::unique_ptr<Adder> make_adder(Device& device, const Addition& addition) {
  const std::string& variant = device.variant();
  if (variant == "serial-ripple") return std::make_unique<RippleAdder>(device, addition);
  if (variant == "packed") return std::make_unique<PackedAdder>(device, addition);
  if (variant == "cub") return std::make_unique<CubAdder>(device, addition);
  if (variant == "gmp") return std::make_unique<GmpAdder>(device, addition);
  if (variant == "floor") return std::make_unique<CarrylessAdder>(device, addition);
  return std::make_unique<LookaheadAdder>(device, addition);
}

}  // namespace cla
