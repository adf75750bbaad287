// The exercise: the softmax of each row of a float matrix, by each rung of the ladder and by cuDNN.
#include <gpuhost/cudnn.hpp>
#include <gpuhost/exercise.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/sides.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>

#include "cudnn.cuh"
#include "kernels.cuh"
#include "reference.hpp"
#include "tuned/tuned.hpp"

namespace softmax {
namespace {

using Kernel = void(const float* x, float* y, std::size_t rows, std::size_t columns);
using gpuhost::Counts;

// The threads that share a row.
enum class Team { thread, warp, block };

class Softmax final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("the softmax of each row of a float matrix");
    d.size("n", 4096, "rows and columns").on_cpu(512);
    gpuhost::add_rows_and_columns(d);
    d.input_file("input", "the logits: .npy, .raw, text or CSV; sets --rows and --columns");
    d.output_file("output", "gets the probabilities, as .npy");
    d.choice("cudnn-mode", {"instance", "channel"}, "which of cuDNN's kernels runs")
        .for_launch()
        .default_text("both");
    d.define("SHORT_BLOCK", 64, {64, 128, 256, 512}, "fewest threads in a block of short rows");
    d.define("PIECE", 4096, {2048, 4096, 8192, 16'384}, "floats that a block of a cluster holds");
    d.cuda_block(256).multiple_of(32);
    d.needs_memory(gpuhost::bytes_an_element<24, 8>);

    d.variant("serial", "plain loops on one core").on_host().runs(&Softmax::serial);
    const auto rung = [&d](const char* name, const char* help, Kernel* kernel, Team team) {
      return d.variant(name, help).takes({"cuda-block"}).runs(&Softmax::rung, kernel, team);
    };
    rung("thread", "a thread a row", softmax_thread, Team::thread);
    rung("warp", "a warp a row", softmax_warp, Team::warp).verifies(&Softmax::verify_warp);
    rung("block", "a block a row", softmax_block, Team::block).verifies(&Softmax::verify_block);
    rung("online", "one pass for the maximum and the sum", softmax_online, Team::block)
        .verifies(&Softmax::verify_online);
    d.variant("tuned", "reads each row once, and holds it in registers")
        .tuned()
        .takes({"SHORT_BLOCK", "PIECE"})
        .allocates(&Softmax::allocate_tuned)
        .runs(&Softmax::tuned);
    d.variant("cudnn", "cudnnSoftmaxForward")
        .peer()
        .takes({"cudnn-mode"})
        .needs_gpu()
        .skip_if(gpuhost::why_no_cudnn)
        .allocates([](Softmax& s) { s.cudnn_ = prepare_cudnn(s.shape_); })
        .runs(&Softmax::cudnn);
    gpuhost::add_copy_limit(d, &Softmax::x_, &Softmax::y_);

    // Rows shorter than a warp and longer than a block, and a block that is no power of two.
    d.check_case({{"rows", 101}, {"columns", 19}, {"cuda-block", 96}});
    d.check_case({{"rows", 5}, {"columns", 1301}, {"cuda-block", 1024}});
    d.check_case({{"rows", 2}, {"columns", 8301}, {"cuda-block", 256}});  // for a cluster
    d.grading_case({{"rows", 1}, {"columns", 1}, {"cuda-block", 32}});
    d.grading_case({{"rows", 301}, {"columns", 19}, {"cuda-block", 96}});
    d.grading_case({{"rows", 67}, {"columns", 1025}, {"cuda-block", 256}});
    d.grading_case({{"rows", 5}, {"columns", 50'257}, {"cuda-block", 1024}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    gpuhost::plan_rows_and_columns(plan, "input");
    if (!plan.device().emulated) plan.set_default("cudnn-mode", {"instance", "channel"});
  }

  void adjust(gpuhost::Case& planned) override {
    if (planned.variant() == "cudnn" && gpuhost::side(planned.parameters(), "columns") > INT_MAX) {
      planned.skip("cuDNN takes no row of 2^31 elements or more");
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    shape_ = gpuhost::shape_of(problem);
    result_ = gpuhost::OutputArray(problem);
    timed_ = {problem.has("input") ? gpuhost::read_matrix<float>(problem.text("input"))
                                   : problem.random("x").floats(shape_.count(), -10, 10),
              shape_};
    large_ = {large_logits(problem.random("large"), shape_), shape_};
  }

  void allocate(gpuhost::Device& device) override {
    x_ = device.input("x", timed_.x, shape_);
    y_ = device.output<float>("y", shape_);
  }

  void verify(gpuhost::Verdict& verdict) override {
    if (verdict.expect_close(y_, timed_.y, tolerance(shape_.columns))) result_.keep(y_, shape_);
  }

  void cross_check(gpuhost::Trial& trial) override {
    x_.write(large_.x);
    trial.run("large logits");
    if (!trial.expect_close(y_, large_.y, tolerance(shape_.columns))) return;
    check_equal_logits(trial, x_, y_, shape_);
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  void serial() { serial_softmax(x_.data(), y_.data(), shape_); }

  // A grid has fewer than 2^31 blocks, so more rows than that take several launches.
  void rung(const gpuhost::Launch& l, Kernel* kernel, Team team) {
    constexpr std::size_t most_rows = 1 << 30;
    const unsigned threads = team == Team::thread ? 1 : team == Team::warp ? 32 : l.cuda_block;
    for (std::size_t first = 0; first < shape_.rows; first += most_rows) {
      const std::size_t rows = std::min(most_rows, shape_.rows - first);
      const std::size_t start = first * shape_.columns;
      kernel<<<l.blocks_for(rows * threads), l.cuda_block>>>(x_.data() + start, y_.data() + start,
                                                             rows, shape_.columns);
    }
  }

  // Each rung is a lesson, so the right result by another way is not enough.
  void verify_warp(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shuffles", [](const Counts& c) { return c.shuffles > 0; });
    if (shape_.columns < 16) return;  // a shorter row leaves its sectors nearly empty in any case
    verdict.require("has neighbouring lanes on neighbouring elements",
                    [](const Counts& c) { return c.global_bytes >= 8 * c.sectors; });
  }

  void verify_block(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shared memory", [](const Counts& c) { return c.shared_requests > 0; });
  }

  void verify_online(gpuhost::Verdict& verdict) {
    verify_block(verdict);
    const std::size_t most = 3 * shape_.count() * sizeof(float);
    verdict.require("reads a row at most twice, and writes it once",
                    [most](const Counts& c) { return c.global_bytes <= most; });
  }

  void allocate_tuned(gpuhost::Device& device) {
    layout_ = tuned_layout(shape_, device.info());
    partials_ = device.scratch<Partial>("partials", layout_.partials);
  }

  void tuned() { launch_tuned(x_.data(), y_.data(), shape_, layout_, partials_.data()); }

  void cudnn(const gpuhost::Launch& l) {
    cudnn_(x_.data(), y_.data(), l.text("cudnn-mode") == "channel");
  }

  gpuhost::MatrixShape shape_;
  Example timed_, large_;
  gpuhost::OutputArray result_;

  gpuhost::Buffer<float> x_, y_;
  gpuhost::Buffer<Partial> partials_;
  Layout layout_;
  PeerLaunch cudnn_;
};

}  // namespace
}  // namespace softmax

GPUHOST_PLUGIN("softmax", softmax::Softmax)
