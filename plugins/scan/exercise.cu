// The exercise: the inclusive scan of a vector of unsigned numbers, whose sums wrap at 2^32.
#include <gpuhost/exercise.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>

#include <bit>
#include <cstddef>
#include <numeric>
#include <vector>

#include "launches.hpp"

namespace scan {

// In peers/cub.cu. With no storage, it only returns the bytes of it that it needs.
GPUHOST_NVCC_ONLY std::size_t scan_cub(Arrays arrays, void* storage, std::size_t bytes);

namespace {

using gpuhost::Counts;

void scan_serial(Arrays arrays) {
  unsigned sum = 0;
  for (std::size_t i = 0; i < arrays.n; ++i) arrays.out[i] = sum += arrays.in[i];
}

class Scan final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("inclusive prefix sums, from a scan in each block to a single pass");
    d.size("n", 1 << 24, "length of the vector").at_most(0x1p35).on_cpu(1 << 20);
    d.input_file("input", "the vector: .npy, .raw, or text or CSV in one row or column; sets --n");
    d.output_file("output", "gets the sums, as .npy");
    d.cuda_block(512).multiple_of(32);
    d.define("THREADS", 512, {128, 256, 512, 1024}, "threads in a block of tuned")
        .at_least(32)
        .at_most(1024)
        .multiple_of(32);
    d.define("ROWS", 8, {2, 4, 6, 8}, "16-byte loads that each of them makes").at_least(1);
    d.define("AHEAD_MIB", 8, {0, 4, 8, 16}, "how far ahead a block prefetches; 0 for not at all")
        .at_least(0);
    d.needs_memory({.setup = 8, .buffers = 13}, {"n"});  // one byte is for totals or notices

    const auto in_levels = [&d](const char* name, const char* help, TileScan rung) {
      return d.variant(name, help)
          .takes({"cuda-block"})
          .allocates(&Scan::allocate_totals, rung)
          .runs(&Scan::levels, rung);
    };
    d.variant("serial", "a plain loop on one core").on_host().runs([](Scan& s) {
      scan_serial(s.arrays());
    });
    in_levels("hillis-steele", "every sum doubles its reach in each step",
              {.kernel = scan_hillis_steele, .per_thread = 1, .words_per_warp = 64})
        .verifies(&Scan::verify_shared);
    in_levels("blelloch", "up a tree and down again, with two additions an element",
              {.kernel = scan_blelloch, .per_thread = 2, .words_per_warp = 66})
        .verifies(&Scan::verify_tree);
    in_levels("shuffle", "sums in registers, passed on by shuffles",
              {.kernel = scan_shuffle, .per_thread = 4, .words_per_warp = 0})
        .verifies(&Scan::verify_shuffles);
    d.variant("look-back", "one pass, in which each tile asks those before it for their sums")
        .takes({"cuda-block"})
        .allocates(&Scan::allocate_notices)
        .runs(&Scan::look_back)
        .verifies(&Scan::verify_shuffles);
    d.variant("tuned", "one launch, with large tiles that keep memory busy during the look-back")
        .tuned()
        .takes({"THREADS", "ROWS", "AHEAD_MIB"})
        .allocates(&Scan::allocate_tuned)
        .runs(&Scan::tuned)
        .cross_checks(&Scan::tuned_after_another);
    d.variant("cub", "cub::DeviceScan::InclusiveSum")
        .peer()
        .needs_nvcc()
        .allocates(&Scan::allocate_cub)
        .runs([](Scan& s) { scan_cub(s.arrays(), s.storage_.data(), s.storage_.size()); });
    gpuhost::add_copy_limit(d, &Scan::in_, &Scan::out_);

    // Three levels of tiles, and more tiles than one look-back reads; then the largest block, at a
    // length that gives tuned two full tiles and a part.
    d.check_case({{"n", 4501}, {"cuda-block", 32}});
    d.check_case({{"n", 40'963}, {"cuda-block", 1024}});
    d.grading_case({{"n", 1}, {"cuda-block", 32}});
    d.grading_case({{"n", 20'002}, {"cuda-block", 32}});
    d.grading_case({{"n", 5003}, {"cuda-block", 96}});
    d.grading_case({{"n", 65'537}, {"cuda-block", 256}});
    d.grading_case({{"n", 200'003}, {"cuda-block", 1024}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override { gpuhost::plan_vectors(plan, {"input"}, "n"); }

  void adjust(gpuhost::Case& planned) override {
    if (planned.variant() != "blelloch") return;
    if (!std::has_single_bit(planned.parameters().size("cuda-block"))) {
      planned.skip("its tree needs a --cuda-block that is a power of two");
    }
  }

  // No random element is zero, so leaving out any one changes every sum from there on.
  void setup(const gpuhost::Problem& problem) override {
    host_in_ = problem.has("input")
                   ? gpuhost::read_vector<unsigned>(problem.text("input"))
                   : problem.random("in").integers<unsigned>(problem.size("n"), 1, 0xffffffff);
    n_ = host_in_.size();
    host_expected_.resize(n_);
    std::partial_sum(host_in_.begin(), host_in_.end(), host_expected_.begin());
    result_ = gpuhost::OutputArray(problem);
  }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", host_in_);
    out_ = device.output<unsigned>("out", n_);
    expected_ = device.reference("expected", host_expected_);
    device.count_bytes(2 * n_ * sizeof(unsigned));
  }

  void verify(gpuhost::Verdict& verdict) override {
    if (verdict.expect_equal(out_, expected_)) result_.keep(out_);
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  Arrays arrays() const { return {in_.data(), out_.data(), n_}; }

  void allocate_totals(gpuhost::Device& device, TileScan rung) {
    const std::size_t tile = device.launch().cuda_block * rung.per_thread;
    totals_ = device.scratch<unsigned>("totals", count_totals(n_, tile));
  }
  void levels(const gpuhost::Launch& launch, TileScan rung) {
    scan_in_levels(rung, launch.cuda_block, arrays(), totals_.data());
  }

  void allocate_notices(gpuhost::Device& device) {
    notices_ = device.scratch<Notice>("notices", count_notices(n_, device.launch().cuda_block));
  }
  void look_back(const gpuhost::Launch& launch) {
    scan_in_one_pass(launch.cuda_block, arrays(), notices_.data());
  }

  // Each rung is a lesson, so the right sums by another way are not enough.
  void verify_shared(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shared memory without shuffles",
                    [](const Counts& c) { return c.shared_requests > 0 && c.shuffles == 0; });
  }
  void verify_tree(gpuhost::Verdict& verdict) {
    verify_shared(verdict);
    // In a smaller block most levels of the tree fill only part of a warp, and it saves little.
    // There is about one total for each block of the tree.
    const std::size_t threads = verdict.launch().cuda_block;
    if (threads < 256) return;
    verdict.require(
        "at most 32 shared requests a warp",
        [most = threads * totals_.size()](const Counts& c) { return c.shared_requests <= most; });
  }
  void verify_shuffles(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shuffles", [](const Counts& c) { return c.shuffles > 0; });
  }

  void allocate_tuned(gpuhost::Device& device) {
    notices_ = device.zeroed<Notice>("notices", count_tuned_notices(n_));
    after_another_ = false;
  }
  void tuned() {
    unsigned serial = 0;
    if (after_another_) scan_tuned({expected_.data(), out_.data(), n_}, notices_.data(), ++serial);
    scan_tuned(arrays(), notices_.data(), ++serial);
  }

  // CUB is timed while it clears its notices, and ours are cleared before the clock starts. That is
  // fair only if the kernel is just as right among the notices of a different scan.
  void tuned_after_another(gpuhost::Trial& trial) {
    after_another_ = true;
    trial.run("the same vector, straight after another scan");
    after_another_ = false;
    trial.expect_equal(out_, expected_);
  }

  void allocate_cub(gpuhost::Device& device) {
    storage_ = device.scratch<unsigned char>("CUB's storage", scan_cub(arrays(), nullptr, 0));
  }

  std::size_t n_ = 0;
  std::vector<unsigned> host_in_, host_expected_;
  gpuhost::OutputArray result_;
  gpuhost::Buffer<unsigned> in_, out_, expected_, totals_;
  gpuhost::Buffer<Notice> notices_;
  gpuhost::Buffer<unsigned char> storage_;
  bool after_another_ = false;
};

}  // namespace
}  // namespace scan

GPUHOST_PLUGIN("scan", scan::Scan)
