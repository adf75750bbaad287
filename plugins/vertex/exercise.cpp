// The exercise: transform an array of vertices, with many threads or with a few unrolled ones.
#include <fmt/core.h>

#include <gpuhost/exercise.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "input/workload.hpp"
#include "report/report.hpp"
#include "variants.hpp"

namespace vertex {
namespace {

class Transform final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("hide memory latency with many threads, or with a few unrolled ones");

    // The two limits keep every index in the kernels within an int.
    d.size("blocks", 3, "blocks in the grid")
        .default_text("1, then one and two a multiprocessor; fewer without a GPU")
        .at_most(65536)
        .for_launch()
        .positional();
    d.number("mib", 1024, "the array's size in MiB")
        .default_text("1024, or less for few blocks; on sim 32, on cpu 1")
        .at_least(0.00001)
        .at_most(12288)
        .on_cpu(1.0)
        .positional();
    d.cuda_block(256).multiple_of(warp_threads).default_text("32 to 1024, a warp at a time");
    d.needs_memory({.setup = 2 * 0x1p20, .buffers = 3 * 0x1p20}, {"mib"});

    for (const Teaching& teaching : teaching_variants) {
      d.variant(teaching.variant, teaching.help)
          .with_loop_figures()
          .runs(&Transform::on_grid, teaching.depth)
          .verifies(&Transform::verify_kernel, teaching);
    }
    d.variant("tuned", "16 bytes a thread and no loop").tuned().runs(&Transform::by, launch_tuned);
    d.variant("cub", "cub::DeviceTransform")
        .peer()
        .needs_nvcc()
        .skip_if([] { return why_no_cub(); })
        .runs(&Transform::by, launch_cub);
    d.variant("copy", "a device-to-device copy of the array")
        .limit()
        .runs(&Transform::by, launch_copy)
        .verifies([](Transform& t, gpuhost::Verdict& verdict) { t.compare(verdict, t.in_); });

    // The first array of each kind ends inside the last load of an iteration, at every depth, where
    // a slip in either loop's bound shows. The second has fewer vertices than threads.
    d.check_case({{"blocks", 3}, {"cuda-block", 64}, {"mib", 0.034}});
    d.check_case({{"blocks", 2}, {"cuda-block", 96}, {"mib", 0.0001}});
    d.grading_case({{"blocks", 3}, {"cuda-block", 96}, {"mib", 0.3677}});
    d.grading_case({{"blocks", 5}, {"cuda-block", 32}, {"mib", 0.0001}});
    d.grading_case({{"blocks", 1}, {"cuda-block", 1024}, {"mib", 0.125}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    const gpuhost::DeviceInfo& device = plan.device();
    // Left to itself, the simulator runs the smallest sweep that still has both knees.
    const bool is_simulated = !device.estimated_for.empty();
    const bool is_thinned = is_simulated && !plan.given("blocks");
    std::vector<gpuhost::Value> block_sizes;
    for (int warps = 1; warps * warp_threads <= device.max_threads_per_block; ++warps) {
      if (is_thinned && warps > 8 && warps % 3 != 2) continue;
      block_sizes.emplace_back(warps * warp_threads);
    }
    plan.set_default("cuda-block", block_sizes);
    if (is_simulated) {
      plan.set_default("blocks", {1, 2 * device.multiprocessors});
      plan.set_default("mib", {32.0});
    }
    if (device.emulated) return;

    plan.set_default("blocks", {1, device.multiprocessors, 2 * device.multiprocessors});
    // Far more than any L2 cache, where the device has room for the three arrays.
    const std::size_t roomy_mib = std::bit_floor(device.memory_bytes >> 20) / 8;
    plan.set_default("mib", {std::clamp(static_cast<double>(roomy_mib), 1.0, 1024.0)});
  }

  void adjust(gpuhost::Case& planned) override {
    const Teaching* teaching = find_teaching(planned.variant());
    if (teaching == nullptr || planned.device().backend == "cpu") return;

    // A lone warp moves little over 1 GB/s, so a grid that leaves multiprocessors idle gets a
    // smaller array. 8 MiB still takes a full block thirty times as long as a launch does.
    gpuhost::Parameters& p = planned.parameters();
    if (!planned.given("mib") && p.integer("blocks") < planned.device().multiprocessors) {
      p.set("mib",
            std::min(p.number("mib"), (planned.device().emulated ? 2 : 8) * p.number("blocks")));
    }
    const int limit = most_threads(teaching->depth);
    if (!planned.given("cuda-block") && limit > 0 && p.integer("cuda-block") > limit) {
      planned.skip(fmt::format("its registers allow at most {} threads a block", limit));
    }
  }

  void setup(const gpuhost::Problem& problem) override { workload_ = make_workload(problem); }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", workload_.vertices);
    out_ = device.output<Vertex>("out", in_.size());
    expected_ = device.reference("expected", workload_.expected);
  }

  void verify(gpuhost::Verdict& verdict) override { compare(verdict, expected_); }
  void report(gpuhost::Report& report) override { write_report(report); }

 private:
  Job job() const {
    return {workload_.matrix, in_.data(), out_.data(), static_cast<int>(in_.size())};
  }

  void by(void (*launcher)(const Job&)) const { launcher(job()); }

  void on_grid(const gpuhost::Launch& launch, int depth) const {
    launch_teaching(depth, job(), launch.size("blocks"), launch.cuda_block);
  }

  bool compare(gpuhost::Verdict& verdict, const gpuhost::Buffer<Vertex>& expected) const {
    verdict.metric("vertices", static_cast<double>(in_.size()));
    return verdict.expect_equal(out_, expected);
  }

  void verify_kernel(gpuhost::Verdict& verdict, const Teaching& teaching) const {
    if (!compare(verdict, expected_)) {
      verdict.explain(std::string(teaching.kernel) + " in vertex_kernels.cu");
    }
    // With few vertices a thread, the loop for the remainder rightly does much of the work.
    const std::size_t depth = teaching.depth;
    const std::size_t threads = verdict.launch().size("blocks") * verdict.launch().cuda_block;
    if (depth == 1 || in_.size() < 2 * depth * depth * threads) return;
    // Half the requests are loads, and the remainder may take a third of the round trips.
    verdict.require(fmt::format("has {} loads in flight", depth),
                    [depth](const gpuhost::Counts& c) {
                      return 4 * depth * c.round_trips <= 3 * c.global_requests;
                    });
  }

  Workload workload_;
  gpuhost::Buffer<Vertex> in_, out_, expected_;
};

}  // namespace
}  // namespace vertex

GPUHOST_PLUGIN("vertex", vertex::Transform)
