// The exercise: filter an image of floats, by each rung of the ladder and by cuDNN.
#include <fmt/core.h>
#include <gpuhost/exercise.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/sides.hpp>
#include <gpuhost/tile_grid.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "cudnn_peer.cuh"
#include "kernels.cuh"
#include "reference.hpp"
#include "tuned.hpp"

namespace convolution {
namespace {

using gpuhost::Counts;

class Convolution final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("filter a 2D image of floats, as a lesson in constant memory and halos");
    d.size("n", 4096, "rows and columns of a square image").on_cpu(512);
    gpuhost::add_rows_and_columns(d);
    d.integer("radius", 2, "the filter has 2 * radius + 1 rows and columns")
        .at_least(0)
        .at_most(max_radius);
    d.input_file("input", "the image: .npy, .raw, text or CSV; sets --rows and --columns");
    d.input_file("filter", "the filter likewise, a square with an odd side; sets --radius");
    d.output_file("output", "gets the filtered image, as .npy");
    d.needs_memory(gpuhost::bytes_an_element<20, 12>);
    d.define("PATCH_ROWS", 4, {1, 2, 3, 4, 6, 8}, "rows of pixels that a thread works out");
    d.define("WARPS", 4, {1, 2, 4, 8}, "warps in a block");
    d.define("RESIDENT_WARPS", 32, {16, 24, 32}, "warps that a multiprocessor must have room for");

    d.variant("naive", "pixels and weights both come from global memory")
        .takes({})
        .runs(&Convolution::rung, &Ladder::naive, block_height);
    d.variant("constant", "the weights come from constant memory")
        .takes({})
        .allocates(&Convolution::upload_constant_filter)
        .runs(&Convolution::rung, &Ladder::constant, block_height)
        .verifies(&Convolution::verify_constant);
    d.variant("tiled", "the pixels come from a tile with a halo, in shared memory")
        .takes({})
        .allocates(&Convolution::upload_constant_filter)
        .runs(&Convolution::rung, &Ladder::tiled, tile_side)
        .verifies(&Convolution::verify_tiled);
    d.variant("tuned", "each thread works out a patch of pixels in registers")
        .tuned()
        .takes({"PATCH_ROWS", "WARPS", "RESIDENT_WARPS"})
        .runs(&Convolution::tuned);
    d.variant("cudnn", "cudnnConvolutionForward with its fastest algorithm, without TF32")
        .peer()
        .needs_gpu()
        .skip_if(gpuhost::why_no_cudnn)
        .allocates([](Convolution& c, gpuhost::Device& device) {
          c.peer_ = prepare_cudnn(device, c.inputs_);
        })
        .runs([](Convolution& c) { c.peer_.run(c.in_.data(), c.filter_.data(), c.out_.data()); })
        .verifies(&Convolution::verify_peer);
    gpuhost::add_copy_limit(d, &Convolution::in_, &Convolution::out_)
        .allocates([](Convolution&, gpuhost::Device& device) { device.count_flops(0); });

    // None is square or fills its last tiles. The first three reach each form of the tuned kernel.
    d.check_case({{"rows", 19}, {"columns", 132}, {"radius", 2}});
    d.check_case({{"rows", 27}, {"columns", 131}, {"radius", 1}});
    d.check_case({{"rows", 7}, {"columns", 35}, {"radius", max_radius}});
    d.grading_case({{"rows", 2}, {"columns", 3}, {"radius", 3}});
    d.grading_case({{"rows", 19}, {"columns", 301}, {"radius", 0}});
    d.grading_case({{"rows", 70}, {"columns", 45}, {"radius", max_radius}});
    d.grading_case({{"rows", 111}, {"columns", 233}, {"radius", 2}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    gpuhost::plan_rows_and_columns(plan, "input");
    if (plan.values("filter").empty()) return;
    const std::string path = plan.values("filter").front().text();
    const auto [rows, columns] = gpuhost::ArrayFile(path, gpuhost::ArrayFile::Form::matrix).shape();
    if (rows != columns || rows % 2 == 0 || rows > max_side) {
      throw gpuhost::InputError(fmt::format(
          "{} is {} x {}, but a filter must be a square with an odd side up to {}; pad a smaller "
          "one with zeros",
          path, rows, columns, max_side));
    }
    if (plan.given("radius")) plan.warn("--radius is ignored, since --filter sets it");
    plan.set("radius", {rows / 2});
  }

  void adjust(gpuhost::Case& c) override {
    if (c.variant() == "cudnn" && gpuhost::shape_of(c.parameters()).count() > INT_MAX) {
      c.skip("cuDNN describes a tensor by ints, so it takes fewer than 2^31 pixels");
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    inputs_.shape = gpuhost::shape_of(problem);
    inputs_.radius = static_cast<int>(problem.integer("radius"));
    inputs_.image = problem.has("input") ? gpuhost::read_matrix<float>(problem.text("input"))
                                         : whole_image(inputs_.shape, problem.random("image"));
    inputs_.filter = problem.has("filter") ? gpuhost::read_matrix<float>(problem.text("filter"))
                                           : whole_filter(inputs_.side(), problem.random("filter"));
    if (problem.has("input") || problem.has("filter")) bounds_ = rounding_bounds(inputs_);
    host_expected_ = convolved(inputs_);
    result_ = gpuhost::OutputArray(problem);
  }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", inputs_.image, inputs_.shape);
    filter_ = device.input("filter", inputs_.filter);
    out_ = device.output<float>("out", inputs_.shape);
    expected_ = device.reference("expected", host_expected_);
    device.count_flops(2 * inputs_.filter.size() * in_.size(), gpuhost::Arithmetic::fp32);
  }

  // The exercise's own inputs give exact sums. Those from files may not.
  void verify(gpuhost::Verdict& verdict) override {
    const bool right =
        bounds_.empty() ? verdict.expect_equal(out_, expected_) : expect_within(verdict, bounds_);
    if (right) result_.keep(out_, inputs_.shape);
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  void upload_constant_filter() { set_constant_filter(inputs_.filter.data(), inputs_.radius); }

  void rung(Kernel* Ladder::*which, unsigned rows_a_block) {
    const auto [rows, columns] = inputs_.shape;
    const dim3 grid = gpuhost::tile_grid({rows, columns}, {rows_a_block, block_width});
    Kernel* const kernel = ladder_for(inputs_.radius).*which;
    kernel<<<grid, dim3(block_width, block_height)>>>(in_.data(), filter_.data(), out_.data(), rows,
                                                      columns);
  }

  void tuned() {
    launch_tuned(in_.data(), out_.data(), inputs_.shape.rows, inputs_.shape.columns,
                 inputs_.filter.data(), inputs_.radius);
  }

  // Each pixel has a tolerance of its own. One within it is accepted as it is, and the comparison
  // then names the places of the others.
  bool expect_within(gpuhost::Verdict& verdict, const std::vector<float>& bounds) {
    std::vector<float> accepted = out_.read();
    for (std::size_t i = 0; i < accepted.size(); ++i) {
      if (!(std::abs(accepted[i] - host_expected_[i]) <= bounds[i])) {
        accepted[i] = host_expected_[i];
      }
    }
    return verdict.expect_equal(out_, accepted);
  }

  // A transform mixes distant pixels, so its errors follow the largest sums, and none is exact.
  void verify_peer(gpuhost::Verdict& verdict) {
    verdict.metric("algorithm", peer_.algorithm);
    verdict.metric("nhwc", peer_.nhwc);
    if (!peer_.transforms) return verify(verdict);
    std::vector<float> bounds = rounding_bounds(inputs_);
    bounds.assign(bounds.size(), *std::max_element(bounds.begin(), bounds.end()));
    expect_within(verdict, bounds);
  }

  // Each rung is a lesson, so the right result by another way is not enough.
  void verify_constant(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("reads constant memory",
                    [](const Counts& c) { return c.constant_requests > 0; });
  }

  void verify_tiled(gpuhost::Verdict& verdict) {
    verify_constant(verdict);
    verdict.require("uses shared memory", [](const Counts& c) { return c.shared_requests > 0; });
    // The largest tile with its halo takes 56, and the results 32. A load for each product takes
    // 800 at 5 x 5.
    verdict.require("makes at most 200 global requests a block",
                    [](const Counts& c) { return c.global_requests <= 200 * c.blocks; });
  }

  Inputs inputs_;
  std::vector<float> host_expected_, bounds_;
  gpuhost::Buffer<float> in_, filter_, out_, expected_;
  Peer peer_;
  gpuhost::OutputArray result_;
};

}  // namespace
}  // namespace convolution

GPUHOST_PLUGIN("convolution", convolution::Convolution)
