#include <gpuhost/exercise.hpp>

#include "plan.hpp"
#include "report.hpp"
#include "teaching.hpp"
#include "workload.hpp"

namespace vertex {
namespace {

gpuhost::MemoryNeed memory_need(const gpuhost::Parameters& parameters) {
  const double array = static_cast<double>(vertex_count(parameters)) * sizeof(Vertex);
  return {.setup = 2 * array, .buffers = 3 * array};
}

gpuhost::Parameters case_of(int blocks, int threads, double mib) {
  return {{"blocks", blocks}, {"cuda-block", threads}, {"mib", mib}};
}

class VertexTransform final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("hide memory latency with many threads, or with a few unrolled ones");

    // The two limits keep every index in the kernels within an int.
    d.size("blocks", 3, "blocks in the grid")
        .default_text("1, then one and two a multiprocessor; on the CPU 3")
        .at_most(65536)
        .for_launch()
        .positional();
    d.number("mib", 1024, "the array's size in MiB")
        .default_text("1024, or less for few blocks; on the CPU 1")
        .at_least(0.00001)
        .at_most(12288)
        .on_cpu(1.0)
        .positional();
    d.cuda_block(256).multiple_of(warp_threads).default_text("32 to 1024, a warp at a time");

    for (const Teaching& teaching : teaching_variants) {
      d.variant(teaching.variant, teaching.help).with_loop_figures().needs_memory(memory_need);
    }
    d.variant("tuned", "16 bytes a thread and no loop").tuned().needs_memory(memory_need);
    d.variant("cub", "cub::DeviceTransform")
        .peer()
        .needs_gpu()
        .skip(why_no_cub())
        .needs_memory(memory_need);
    d.variant("copy", "a device-to-device copy of the array").limit().needs_memory(memory_need);

    // The first array of each kind ends inside the last load of an iteration, at every depth, where
    // a slip in either loop's bound shows. The second has fewer vertices than threads.
    d.check_case(case_of(3, 64, 0.034));
    d.check_case(case_of(2, 96, 0.0001));
    d.grading_case(case_of(3, 96, 0.3677));
    d.grading_case(case_of(5, 32, 0.0001));
    d.grading_case(case_of(1, 1024, 0.125));
  }

  void plan(gpuhost::Plan& plan) override { plan_sweep(plan); }
  void adjust(gpuhost::Case& planned) override { adjust_case(planned); }

  void setup(const gpuhost::Problem& problem) override { workload_ = make_workload(problem); }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", workload_.vertices);
    out_ = device.output<Vertex>("out", in_.size());
    const bool copies = device.variant() == "copy";
    expected_ = device.reference("expected", copies ? workload_.vertices : workload_.expected);
  }

  void launch(const gpuhost::Launch& launch) override {
    const Job job{workload_.matrix, in_.data(), out_.data(), static_cast<int>(in_.size())};
    if (const Teaching* teaching = find_teaching(launch.variant)) {
      launch_teaching(teaching->depth, job, launch.size("blocks"), launch.cuda_block);
    } else if (launch.variant == "tuned") {
      launch_tuned(job);
    } else if (launch.variant == "cub") {
      launch_cub(job);
    } else {
      launch_copy(job);
    }
  }

  void verify(gpuhost::Verdict& verdict) override {
    verdict.metric("vertices", static_cast<double>(in_.size()));
    const Teaching* teaching = find_teaching(verdict.launch().variant);
    if (!verdict.expect_equal(out_, expected_) && teaching != nullptr) {
      verdict.explain(std::string(teaching->kernel) + " in vertex_kernels.cu");
    }
  }

  void report(gpuhost::Report& report) override { write_report(report); }

 private:
  Workload workload_;
  gpuhost::Buffer<Vertex> in_;
  gpuhost::Buffer<Vertex> out_;
  gpuhost::Buffer<Vertex> expected_;
};

}  // namespace
}  // namespace vertex

GPUHOST_PLUGIN("vertex", vertex::VertexTransform)
