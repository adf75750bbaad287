// The exercise: the dot product of two float vectors, by each rung of the ladder and by the peers.
#include <fmt/core.h>
#include <gpuhost/exercise.hpp>

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "kernels.cuh"
#include "peers/peers.cuh"
#include "report/report.hpp"
#include "serial.hpp"
#include "tuned.hpp"
#include "verify/exact_inputs.hpp"
#include "verify/rounding.hpp"

namespace dot {
namespace {

using Kernel = void(const float* a, const float* b, std::size_t n, float* total);
using SummationOf = Summation(std::size_t n, unsigned block);
using gpuhost::Counts;

class Dot final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("the dot product of two float vectors, as a ladder of reductions");
    d.size("n", 1 << 24, "length of the vectors").at_most(0x1p40).on_cpu(1 << 20);
    d.input_file("input-a",
                 "first vector: .raw, .npy, or text or CSV in one row or column; sets --n")
        .together_with("input-b");
    d.input_file("input-b", "second vector, of the same length");
    d.cuda_block(256).multiple_of(32);
    d.needs_memory({.setup = 2 * sizeof(float), .buffers = 2 * sizeof(float)}, {"n"});

    // Atomics need a total that starts at zero. The others must write theirs.
    const auto adds = [&d](const char* name, const char* help, SummationOf* summation) {
      return d.variant(name, help)
          .allocates(&Dot::zero_total)
          .verifies(&Dot::judge_rung, summation);
    };
    const auto writes = [&d](const char* name, const char* help) {
      return d.variant(name, help).allocates(&Dot::poison_total);
    };
    writes("serial", "a plain float loop on one core")
        .on_host()
        .runs(&Dot::serial)
        .verifies(&Dot::judge, one_by_one);
    adds("global-atomic", "an atomicAdd on global memory for every thread", one_by_one)
        .runs(&Dot::rung, dot_global_atomic);
    adds("shared-atomic", "atomics on one shared variable, then one global atomic a block",
         by_blocks)
        .runs(&Dot::rung, dot_shared_atomic);
    adds("shuffle", "five shuffles and one shared atomic a warp, one global atomic a block",
         by_warps)
        .runs(&Dot::rung, dot_warp_shuffle);
    adds("shared-tree", "an array of shared variables, halved between barriers", by_halves)
        .runs(&Dot::shared_tree);
    writes("tuned", "one pass at memory bandwidth; the same bits on every run")
        .tuned()
        .allocates(&Dot::allocate_mailboxes)
        .runs(&Dot::tuned)
        .verifies(&Dot::verify_tuned);
    writes("cublas", "cublasSdot")
        .peer()
        .needs_gpu()
        .skip_if(gpuhost::why_no_cublas)
        .allocates(&Dot::prepare_peer, prepare_cublas)
        .runs(&Dot::peer);
    writes("cub", "cub::DeviceReduce over the products")
        .peer()
        .needs_nvcc()
        .allocates(&Dot::prepare_peer, prepare_cub)
        .runs(&Dot::peer);

    // A last warp that is partly idle, a block that is no power of two, and the largest block.
    d.check_case({{"n", 1001}, {"cuda-block", 96}});
    d.check_case({{"n", 40'003}, {"cuda-block", 1024}});
    d.grading_case({{"n", 1}, {"cuda-block", 32}});
    d.grading_case({{"n", 1001}, {"cuda-block", 96}});
    d.grading_case({{"n", 65'537}, {"cuda-block", 256}});
    d.grading_case({{"n", 100'003}, {"cuda-block", 1024}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    gpuhost::plan_vectors(plan, {"input-a", "input-b"}, "n");
  }

  void setup(const gpuhost::Problem& problem) override {
    if (problem.has("input-a")) {
      host_a_ = gpuhost::read_vector<float>(problem.text("input-a"));
      host_b_ = gpuhost::read_vector<float>(problem.text("input-b"));
    } else {
      host_a_ = problem.random("a").floats(problem.size("n"));
      host_b_ = problem.random("b").floats(problem.size("n"));
    }
    n_ = host_a_.size();
    exact_random_ = problem.random("exact");
    reference_ = reference_dot(host_a_, host_b_);
    if (reference_.magnitude > std::numeric_limits<float>::max()) {
      throw gpuhost::InputError(fmt::format(
          "the products of {} and {} add up to {:.3g} in size, and a float ends at 3.4e+38; scale "
          "the vectors down",
          problem.text("input-a"), problem.text("input-b"), reference_.magnitude));
    }
  }

  void allocate(gpuhost::Device& device) override {
    a_ = device.input("a", host_a_);
    b_ = device.input("b", host_b_);
    device.count_bytes((2 * n_ + 1) * sizeof(float));
  }

  // Real-valued data shows only errors larger than rounding's. `cross_check` finds the rest.
  void verify(gpuhost::Verdict& verdict) override { judge(verdict, in_unknown_order); }

  void cross_check(gpuhost::Trial& trial) override {
    check_exact_sums(trial, a_, b_, total_, exact_random_);
  }

  void report(gpuhost::Report& report) override { write_report(report); }

 private:
  void zero_total(gpuhost::Device& device) { total_ = device.zeroed<float>("total", 1); }
  void poison_total(gpuhost::Device& device) { total_ = device.output<float>("total", 1); }

  void serial() { *total_.data() = serial_dot(a_.data(), b_.data(), n_); }

  void rung(const gpuhost::Launch& l, Kernel* kernel) {
    kernel<<<l.blocks_for(n_), l.cuda_block>>>(a_.data(), b_.data(), n_, total_.data());
  }

  void shared_tree(const gpuhost::Launch& l) {
    const std::size_t shared_bytes = l.cuda_block * sizeof(float);
    dot_shared_tree<<<l.blocks_for(n_), l.cuda_block, shared_bytes>>>(a_.data(), b_.data(), n_,
                                                                      total_.data());
  }

  void judge(gpuhost::Verdict& verdict, SummationOf* summation) {
    judge_rounded(verdict, total_.read()[0], reference_,
                  summation(n_, verdict.launch().cuda_block));
  }

  // Each rung is a lesson, so the right sum by another way is not enough.
  void judge_rung(gpuhost::Verdict& verdict, SummationOf* summation) {
    judge(verdict, summation);
    if (summation == one_by_one) return;
    if (summation == by_blocks) {
      verdict.require("uses shared atomics", [](const Counts& c) { return c.shared_atomics > 0; });
    } else if (summation == by_warps) {
      verdict.require("uses shuffles", [](const Counts& c) { return c.shuffles > 0; });
    } else {
      verdict.require("uses shared memory without atomics", [](const Counts& c) {
        return c.shared_requests > 0 && c.shared_atomics == 0;
      });
    }
    verdict.require("at most one global atomic a block",
                    [](const Counts& c) { return c.global_atomics <= c.blocks; });
  }

  void allocate_mailboxes(gpuhost::Device& device) {
    mailboxes_ = device.zeroed<Mailbox>("mailboxes", tuned_workers(n_, device.info()));
    tuned_value_.reset();
  }

  void tuned() {
    launch_tuned(a_.data(), b_.data(), n_, mailboxes_.size(), mailboxes_.data(), total_.data());
  }

  void verify_tuned(gpuhost::Verdict& verdict) {
    const float value = total_.read()[0];
    judge_rounded(verdict, value, reference_, {n_, tuned_depth(n_, mailboxes_.size())});

    if (!tuned_value_) tuned_value_ = value;
    verdict.expect(
        value == *tuned_value_,
        fmt::format("total is {:.9g}, but was {:.9g} on an earlier run", value, *tuned_value_));

    // Otherwise the host's untimed reset would be doing work that the peers have to pay for.
    verdict.expect_equal(mailboxes_, std::vector<Mailbox>(mailboxes_.size()));
  }

  void prepare_peer(gpuhost::Device& device, PreparePeer* prepare) { peer_ = prepare(device, n_); }
  void peer() { peer_(a_.data(), b_.data(), total_.data()); }

  std::size_t n_ = 0;
  std::vector<float> host_a_, host_b_;
  Reference reference_;
  gpuhost::Random exact_random_{0};

  gpuhost::Buffer<float> a_, b_, total_;
  gpuhost::Buffer<Mailbox> mailboxes_;
  std::optional<float> tuned_value_;
  PeerLaunch peer_;
};

}  // namespace
}  // namespace dot

GPUHOST_PLUGIN("dot", dot::Dot)
