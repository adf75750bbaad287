// The exercise: how many values fall into each bin, by each rung of the ladder and by CUB.
#include <gpuhost/exercise.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>

#include <cstddef>

#include "inputs.hpp"
#include "kernels.cuh"
#include "launches.hpp"

namespace histogram {
namespace {

using gpuhost::Counts;

void count_serial(Values values, unsigned* counts) {
  for (std::size_t i = 0; i < values.n; ++i) ++counts[values.bin_at(i)];
}

class Histogram final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("counting values into bins, from global atomics to the speed of a read");
    d.size("n", 1 << 26, "values to count").at_most(0x1p40).on_cpu(1 << 20);
    d.choice("type", {"u8", "u16"}, "bytes, or 16-bit values");
    d.size("bins", 256, "bins, which divide the type's range evenly").at_most(most_bins);
    d.choice("pattern", {"uniform", "one-value"}, "random values, or all the same");
    d.input_file("input", "the values: .npy, .raw, or text or CSV in one row or column; sets --n");
    d.output_file("output", "gets the counts, as .npy");
    d.size("per-thread", 64, "values that a thread of coarsened counts")
        .at_most(0x1p30)
        .on_cpu(8)
        .for_launch();
    d.cuda_block(1024);
    d.define("THREADS", 1024, {256, 512, 1024}, "threads in a block of tuned")
        .at_least(32)
        .at_most(1024)
        .multiple_of(32);
    d.define("LOADS", 2, {1, 2, 3, 4}, "16-byte loads that each of them has under way").at_least(1);
    d.needs_memory([](const gpuhost::Parameters& p) {
      const double bytes = static_cast<double>(p.size("n")) * bits_of(p) / 8;
      return gpuhost::MemoryNeed{.setup = 3 * bytes, .buffers = bytes};
    });

    // The loop and the rungs add to counts that start at zero. The others must write theirs.
    const auto adds = [&d](const char* name, const char* help) {
      return d.variant(name, help).allocates(&Histogram::zero_counts);
    };
    adds("serial", "a plain loop on one core").on_host().runs([](Histogram& h) {
      count_serial(h.values(), h.counts_.data());
    });
    adds("global-atomic", "an atomicAdd on global memory for every value")
        .takes({"cuda-block"})
        .runs(&Histogram::global);
    adds("shared-bins", "each block counts in shared memory, and merges its bins at the end")
        .takes({"cuda-block"})
        .runs(&Histogram::shared)
        .verifies(&Histogram::verify_shared);
    adds("coarsened", "each thread counts many values, so few blocks merge their bins")
        .takes({"cuda-block", "per-thread"})
        .runs(&Histogram::coarsened)
        .verifies(&Histogram::verify_shared);
    d.variant("tuned", "16-byte loads, and a copy of the bins in each bank of shared memory")
        .tuned()
        .takes({"THREADS", "LOADS"})
        .needs_nvcc()
        .allocates(&Histogram::allocate_tuned)
        .runs(&Histogram::tuned);
    d.variant("cub", "cub::DeviceHistogram::HistogramEven")
        .peer()
        .needs_nvcc()
        .allocates(&Histogram::allocate_cub)
        .runs([](Histogram& h) {
          count_cub(h.values(), h.counts_.data(), h.storage_.data(), h.storage_.size());
        });
    gpuhost::add_read_limit(d, &Histogram::bytes_);

    // Fewer threads than bins, and more. Both lengths give tuned two blocks and a short tail.
    d.check_case({{"n", 40'011}, {"cuda-block", 96}});
    d.check_case({{"n", 17'001}, {"type", "u16"}, {"bins", 1000}, {"per-thread", 3}});
    d.grading_case({{"n", 1}, {"cuda-block", 32}});
    d.grading_case({{"n", 20'011}, {"cuda-block", 100}, {"per-thread", 7}});
    d.grading_case({{"n", 100'003}, {"pattern", "one-value"}, {"per-thread", 100}});
    d.grading_case({{"n", 65'537}, {"type", "u16"}, {"bins", 4096}, {"per-thread", 16}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override { gpuhost::plan_vectors(plan, {"input"}, "n"); }

  void setup(const gpuhost::Problem& problem) override {
    shape_ = {nullptr, problem.size("n"), bits_of(problem),
              static_cast<unsigned>(problem.size("bins"))};
    timed_ = timed_input(problem);
    alternating_ = alternating_input(problem);
    result_ = gpuhost::OutputArray(problem);
  }

  void allocate(gpuhost::Device& device) override {
    bytes_ = device.input("values", timed_.bytes);
    device.count_bytes(bytes_.size() + shape_.bins * sizeof(unsigned));
  }

  void verify(gpuhost::Verdict& verdict) override {
    if (verdict.expect_equal(counts_, timed_.counts)) result_.keep(counts_);
  }

  // CUB prepares all that it needs while it is timed, and tuned's flag is cleared before the clock
  // starts. That is fair only if tuned does not depend on it, so here it runs twice with no reset.
  void cross_check(gpuhost::Trial& trial) override {
    bytes_.write(alternating_.bytes);
    tuned_launches_ = 2;
    trial.run("values from the two halves of the range in turn");
    tuned_launches_ = 1;
    trial.expect_equal(counts_, alternating_.counts);
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  Values values() const { return {bytes_.data(), shape_.n, shape_.bits, shape_.bins}; }
  std::size_t shared_bytes() const { return shape_.bins * sizeof(unsigned); }

  void zero_counts(gpuhost::Device& device) {
    counts_ = device.zeroed<unsigned>("counts", shape_.bins);
  }

  void global(const gpuhost::Launch& l) {
    histogram_global<<<l.blocks_for(shape_.n), l.cuda_block>>>(values(), counts_.data());
  }
  void shared(const gpuhost::Launch& l) {
    const unsigned blocks = l.blocks_for(shape_.n);
    histogram_shared<<<blocks, l.cuda_block, shared_bytes()>>>(values(), counts_.data());
  }
  void coarsened(const gpuhost::Launch& l) {
    const unsigned blocks = l.blocks_for(shape_.n, l.cuda_block * l.size("per-thread"));
    histogram_coarsened<<<blocks, l.cuda_block, shared_bytes()>>>(values(), counts_.data());
  }

  // Each rung is a lesson, so the right counts by another way are not enough.
  void verify_shared(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shared atomics", [](const Counts& c) { return c.shared_atomics > 0; });
    verdict.require(
        "at most one global atomic for each block and bin",
        [bins = shape_.bins](const Counts& c) { return c.global_atomics <= c.blocks * bins; });
  }

  void allocate_tuned(gpuhost::Device& device) {
    counts_ = device.output<unsigned>("counts", shape_.bins);
    cleared_ = device.zeroed<unsigned>("cleared", 1);
    tuned_blocks_ = tuned_blocks(values(), device.info());
    tuned_launches_ = 1;
  }
  void tuned() {
    for (unsigned serial = 1; serial <= tuned_launches_; ++serial) {
      count_tuned(values(), counts_.data(), cleared_.data(), serial, tuned_blocks_);
    }
  }

  void allocate_cub(gpuhost::Device& device) {
    counts_ = device.output<unsigned>("counts", shape_.bins);
    const std::size_t needed = count_cub(values(), nullptr, nullptr, 0);
    storage_ = device.scratch<unsigned char>("CUB's storage", needed);
  }

  Values shape_{};  // without its data
  Input timed_, alternating_;
  gpuhost::OutputArray result_;
  gpuhost::Buffer<unsigned char> bytes_, storage_;
  gpuhost::Buffer<unsigned> counts_, cleared_;
  unsigned tuned_blocks_ = 0;
  unsigned tuned_launches_ = 1;
};

}  // namespace
}  // namespace histogram

GPUHOST_PLUGIN("histogram", histogram::Histogram)
