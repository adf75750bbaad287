// The exercise: add two long numbers with a carry-lookahead adder.
#include <gpuhost/exercise.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "adders.hpp"
#include "input/operands.hpp"
#include "report/report.hpp"
#include "verify/mismatch.hpp"
#include "verify/steps.hpp"

namespace cla {
namespace {

using gpuhost::Buffer;
using gpuhost::Device;
using gpuhost::MemoryNeed;
using gpuhost::Parameters;
using gpuhost::Verdict;

// In bytes for each bit. Beside the buffers, the host holds three packed numbers, an unpacked one
// or two packed ones on their way to or from a buffer, and maybe the sum in hex.
MemoryNeed scaled(const Parameters& parameters, double setup, double buffers) {
  if (parameters.has("output")) setup += 1.0 / 4;
  return {setup * parameters.number("bits"), buffers * parameters.number("bits")};
}
MemoryNeed ripple_memory(const Parameters& p) { return scaled(p, 1 + 3.0 / 8, 3); }
MemoryNeed lookahead_memory(const Parameters& p) { return scaled(p, 1 + 3.0 / 8, 6 + 3.0 / 31); }
MemoryNeed packed_memory(const Parameters& p) { return scaled(p, 5.0 / 8, 4.0 / 8); }

class Cla final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("add two long numbers with a carry-lookahead adder");
    d.size("bits", 1 << 25, "width of each operand");
    d.choice("pattern", {"random", "zeros", "ones", "alternating", "propagate", "runs"},
             "the operands; propagate sends one carry through every bit, runs has many long ones");
    d.input_file("input-a", "the first operand, in hex; the longer file sets --bits")
        .together_with("input-b");
    d.input_file("input-b", "the second operand");
    d.output_file("output", "write the verified sum here, in hex with the carry-out");
    d.cuda_block(256).multiple_of(32).at_least(32).at_most(1024);

    const auto in_steps = [&d](const char* name, const char* help) {
      return d.variant(name, help)
          .needs_memory(lookahead_memory)
          .allocates([](Cla& c, Device& device) { c.wires_.allocate_all(device, c.addition_); })
          .verifies([](Cla& c, Verdict& verdict) { c.wires_.verify_steps(verdict, c.addition_); });
    };
    const auto on_limbs = [&d](const char* name, const char* help, bool carries = true) {
      return d.variant(name, help).needs_memory(packed_memory).allocates(&Cla::pack, carries);
    };

    d.variant("serial-ripple", "ripple-carry on one core, a byte a bit")
        .on_host()
        .needs_memory(ripple_memory)
        .allocates([](Cla& c, Device& device) { c.wires_.allocate_ends(device, c.addition_, 1); })
        .runs(&Cla::ripple)
        .verifies([](Cla& c, Verdict& verdict) { c.wires_.verify_sum(verdict, c.addition_); });
    in_steps("serial-cla", "the eleven steps on one core, a byte a bit").on_host().runs([](Cla& c) {
      add_serial_cla(c.wires_.circuit());
    });
    in_steps("stepwise", "the eleven steps as eleven kernels, a byte a bit").runs(&Cla::stepwise);
    on_limbs("packed", "packed bits in one pass")
        .tuned()
        .allocates(&Cla::allocate_notices)
        .runs(&Cla::packed)
        .cross_checks(&Cla::add_after_another);
    on_limbs("cub", "one fused CUB scan")
        .peer()
        .needs_nvcc()
        .skip_if([] { return why_no_cub(); })
        .allocates(&Cla::allocate_scratch)
        .runs([](Cla& c) { add_cub(c.limbs(), c.scratch_.data(), c.scratch_.size()); });
    on_limbs("gmp", "GMP's mpn_add_n on one core")
        .on_host()
        .peer()
        .skip(why_no_gmp())
        .runs([](Cla& c) { add_gmp(c.limbs()); });
    on_limbs("floor", "the memory traffic of packed, with no carry", /*carries=*/false)
        .limit()
        .runs([](Cla& c) { add_floor(c.limbs()); });

    // Every level ends in a partial block. packed has 3 tiles in the second, and 10 in the third.
    d.check_case({{"bits", 1061}, {"pattern", "random"}, {"cuda-block", 32}});
    d.check_case({{"bits", 262'301}, {"pattern", "runs"}, {"cuda-block", 96}});
    d.check_case({{"bits", 1'213'473}, {"pattern", "propagate"}, {"cuda-block", 256}});

    // The last has more than 32 super-super sections, so step 6 must go past its first block.
    d.grading_case({{"bits", 1}, {"pattern", "ones"}, {"cuda-block", 32}});
    d.grading_case({{"bits", 33'827}, {"pattern", "random"}, {"cuda-block", 96}});
    d.grading_case({{"bits", 1'082'401}, {"pattern", "alternating"}, {"cuda-block", 1024}});
    d.grading_case({{"bits", 2'130'977}, {"pattern", "propagate"}, {"cuda-block", 256}});
    d.grading_case({{"bits", 3'179'555}, {"pattern", "runs"}, {"cuda-block", 32}});
    d.grading_case({{"bits", 34'636'833}, {"pattern", "propagate"}, {"cuda-block", 512}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override { plan_files(plan); }

  void setup(const gpuhost::Problem& problem) override {
    addition_ = make_addition(problem);
    if (problem.has("output")) output_ = problem.text("output");
  }

  // Some variants keep a byte for each bit and some pack them, so no buffer is common to all.
  void allocate(Device& /*device*/) override {}

  // For packed bits. The sum leaves the device only if it is wrong.
  void verify(Verdict& verdict) override {
    if (verdict.expect_equal(sum_, expected_)) return;
    verdict.explain(compare(sum_.read(), expected_.read()).describe("sum"));
  }

  // A verified adder's sum is the reference's bit for bit, so it need not be fetched again.
  void conclude(gpuhost::Conclusion& conclusion) override {
    const bool is_adder = conclusion.result().kind != gpuhost::VariantKind::limit;
    if (output_.empty() || !is_adder || !conclusion.first_time("output")) return;
    if (output_ == "-") return conclusion.print(to_hex(addition_.sum));
    gpuhost::replace_file(output_, to_hex(addition_.sum) + '\n');
  }

  void report(gpuhost::Report& report) override { write_report(report); }

 private:
  void ripple() const {
    add_serial_ripple(wires_.a.data(), wires_.b.data(), wires_.sum.data(), wires_.a.size());
  }

  void stepwise(const gpuhost::Launch& l) const { add_stepwise(wires_.circuit(), l.cuda_block); }

  void pack(Device& device, bool carries) {
    const auto& [a, b, sum] = addition_;
    std::vector<Limb> carryless(carries ? 0 : a.limbs.size());
    if (!carries) std::ranges::transform(a.limbs, b.limbs, carryless.begin(), std::bit_xor{});
    a_ = device.input("a", a.limbs);
    b_ = device.input("b", b.limbs);
    sum_ = device.output<Limb>("sum", a_.size());
    expected_ = device.reference("expected", carries ? sum.limbs : carryless);
    device.count_bytes(3 * ((a.bits + 7) / 8));  // without the padding
  }

  Limbs limbs() const { return {a_.data(), b_.data(), sum_.data(), a_.size()}; }

  void allocate_scratch(Device& device) {
    scratch_ = device.scratch<unsigned char>("scratch", add_cub(limbs(), nullptr, 0));
  }

  void allocate_notices(Device& device) {
    notices_ = device.zeroed<Notice>("notices", packed_tiles(a_.size()));
    after_another_ = false;
  }

  void packed() const {
    std::uint64_t serial = 0;
    if (after_another_) {
      add_packed({b_.data(), b_.data(), sum_.data(), b_.size()}, notices_.data(), ++serial);
    }
    add_packed(limbs(), notices_.data(), ++serial);
  }

  // The host clears the notices outside the timed work, which is fair only if the kernel does not
  // need that. So it must also be right among the notices of another addition.
  void add_after_another(gpuhost::Trial& trial) {
    after_another_ = true;
    trial.run("the same operands, after another addition");
    after_another_ = false;
    verify(trial);
  }

  Addition addition_;
  std::string output_;
  Wires wires_;
  Buffer<Limb> a_, b_, sum_, expected_;
  Buffer<Notice> notices_;
  Buffer<unsigned char> scratch_;
  bool after_another_ = false;
};

}  // namespace
}  // namespace cla

GPUHOST_PLUGIN("cla", cla::Cla)
