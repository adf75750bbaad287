// An exercise that calls every function that release 0.2 added to the API, as its users did.
#include <gpuhost/cub.hpp>
#include <gpuhost/cublas.hpp>
#include <gpuhost/cudnn.hpp>
#include <gpuhost/exercise.hpp>
#include <gpuhost/extended_launch.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/parallel.hpp>
#include <gpuhost/ptx.hpp>
#include <gpuhost/rounding_up.hpp>
#include <gpuhost/sides.hpp>

#include <cstdlib>

#include "kernels.cuh"

GPUHOST_NVCC_ONLY void launch_with_nvcc(const float* x, float* y, gpuhost::MatrixShape shape);

namespace {

using namespace gpuhost;

const Library c_library("libc.so.6");

static_assert(divide_up(1000, 256) == 4 && round_up(1000, 256) == 1024);

__global__ void note_shared_place([[maybe_unused]] unsigned* place) {
#ifdef __CUDACC__
  __shared__ int value;
  *place = shared_address(&value);
#endif
}

[[maybe_unused]] void launch_as_on_hopper(unsigned* place) {
  const bool is_hopper = ptx_version(note_shared_place) >= 90;
  ExtendedLaunch{.grid = 2,
                 .block = 1,
                 .shared_bytes = 0,
                 .cluster = is_hopper ? 2U : 0U,
                 .starts_early = false}(note_shared_place, place);
  require_cub_success(cudaGetLastError());
}

class Release final : public Exercise {
 public:
  static void describe(Description& d) {
    d.size("n", 20, "rows and columns");
    add_rows_and_columns(d);
    add_side(d, "depth", "unused");
    d.size("length", 1, "of the weights");
    d.flag("again", "has the name of an option of `grade`");
    d.input_file("input", "the matrix");
    d.input_file("weights", "a vector");
    d.output_file("output", "gets y");
    d.output_file("copy", "gets the weights");
    d.define("TILE", 8, {4, 8}, "the side of a tile");
    d.needs_memory(bytes_an_element<8, 8>);
    d.require_kernels();

    const auto writes = [&d](const char* name) {
      return d.variant(name, "").allocates(&Release::place_output);
    };
    writes("kernel")
        .runs(&Release::scale, 2.0F)
        .allocates(&Release::place_spares)
        .verifies(&Release::verify_technique)
        .cross_checks([](Release& r, Trial& trial) { r.verify(trial); });
    writes("hopper")
        .tuned()
        .needs_nvcc()
        .needs_memory({.setup = 8, .buffers = 8}, {"length"})
        .runs([](Release& r) { launch_with_nvcc(r.x_.data(), r.y_.data(), r.shape_); });
    writes("absent").peer().skip_if([] { return Library("libabsent.so").why_missing(); });
    writes("cublas")
        .peer()
        .needs_gpu()
        .skip_if(why_no_cublas)
        .allocates([](Release&, Device& device) {
          prepare_cublas(device);
#if GPUHOST_HAS_CUBLAS
          cublas_handle();
#endif
        })
        .runs([]([[maybe_unused]] Release& r) {
          GPUHOST_CUBLAS(cublasScopy, r.x_.size(), r.x_.data(), 1, r.y_.data(), 1);
          GPUHOST_CUBLAS(cublasSaxpy, r.x_.size(), &one, r.x_.data(), 1, r.y_.data(), 1);
        });
    writes("cudnn").peer().needs_gpu().skip_if(why_no_cudnn).runs(&Release::by_cudnn);
    add_copy_limit(d, &Release::x_, &Release::y_).allocates(&Release::place_output);
    add_read_limit(d, &Release::x_);

    d.grading_case({{"rows", 1}, {"columns", 3}});
    d.grading_case({{"rows", 9}, {"columns", 3}});
  }

  void plan(Plan& plan) override {
    plan.require_memory(1024, "nothing");
    plan_sides(plan, {"depth", "n"});
    plan_rows_and_columns(plan, "input");
    plan_matrices(plan, {MatrixOptions{"input", "rows", "columns"}});
    plan_vectors(plan, {"weights"}, "length");
  }

  void setup(const Problem& problem) override {
    shape_ = shape_of(problem);
    host_x_ = problem.has("input")
                  ? read_matrix<float>(problem.text("input"))
                  : problem.random("x").floats(side(problem, "rows") * shape_.columns);
    expected_.resize(shape_.count());
    parallel_for(
        expected_.size(),
        [&](std::size_t first, std::size_t end) {
          for (std::size_t i = first; i < end; ++i) expected_[i] = 2 * host_x_[i];
        },
        /*fewest=*/100);
    if (problem.has("weights")) {
      const ArrayFile file(problem.text("weights"), ArrayFile::Form::vector);
      file.require_paired_with(file);
      if (file.read<int>() != read_vector<int>(problem.text("weights")) ||
          !file.remarks().empty() || file.shape() != MatrixShape(file.size(), 1)) {
        throw InputError("the weights read differently");
      }
      write_npy(problem.text("copy"), file.read<double>());
      write_npy(problem.text("copy"), file.read<double>(), file.shape());
    }
    result_ = OutputArray(problem);
    GPUHOST_CALL(c_library, atoi, "0");
    Library::require_success("atoi", c_library.function<int(const char*)>("atoi")("0"));
  }

  void allocate(Device& device) override {
    x_ = device.input("x", host_x_, shape_);
    device.count_flops(shape_.count(),
                       device.checking() ? Arithmetic::unspecified : Arithmetic::fp32);
  }

  void verify(Verdict& verdict) override {
    if (verdict.expect_equal(y_, expected_)) result_.keep(y_, shape_);
  }

  void conclude(Conclusion& conclusion) override { result_.write(conclusion); }

  void report(Report& report) override {
    const std::vector<Report::Column> columns{{"Sectors", [](const CaseResult& result) {
                                                 return result.counts()
                                                            ? format_count(result.counts()->sectors)
                                                            : "";
                                               }}};
    report.add_overview(columns);
    const Report::Cases cases = report.largest_problem();
    if (cases.empty()) return;
    const CaseResult& first = *Report::ladder(cases).front();
    report.section("All")
        .paragraph(report.basis(rankable(cases)) + figures_of(first, report.device()))
        .add(Paragraph{.text = "gpuhost list", .is_code = true})
        .add(report.ladder_table(cases, columns))
        .add(report.ladder_chart(cases))
        .add(bar_chart(cases, Measure::flops))
        .answer("Because.")
        .answer(List{.items = {names_of(report.run(), first)}, .is_answer = true});
  }

 private:
  static constexpr float one = 1;

  void place_output(Device& device) { y_ = device.output<float>("y", shape_); }

  void place_spares(Device& device) {
    kept_ = device.in_out("kept", host_x_, shape_);
    device.reference("expected", expected_, shape_);
    device.zeroed<int>("zeros", shape_);
    device.scratch<int>("spare", shape_);
  }

  void scale(const Launch& /*launch*/, float factor) {
    launch_scale(x_.data(), y_.data(), shape_, factor);
  }

  void verify_technique(Verdict& verdict) {
    verify(verdict);
    verdict.expect_equal(kept_, host_x_);
    verdict.require("loads",
                    [](const Counts& c) { return c.round_trips > 0 && c.active_share() > 0; });
  }

  void by_cudnn() {
#if GPUHOST_HAS_CUDNN
    const auto tensor = cudnn_tensor(1, 1, shape_.rows, shape_.columns);
    const auto filter = GPUHOST_CUDNN_DESCRIPTOR(Filter);
    GPUHOST_CUDNN_PLAIN(cudnnSetFilter4dDescriptor, filter.get(), CUDNN_DATA_FLOAT,
                        CUDNN_TENSOR_NCHW, 1, 1, 1, 1);
    const float two = 2;
    const float zero = 0;
    GPUHOST_CUDNN(cudnnTransformTensor, &two, tensor.get(), x_.data(), &zero, tensor.get(),
                  y_.data());
#endif
  }

  static std::string names_of(const RunInfo& run, const CaseResult& result) {
    const SearchInfo search = run.search.value_or(SearchInfo{});
    const SearchOutcome outcome = search.searches.empty() ? SearchOutcome{} : search.searches[0];
    const SourceText source = run.sources.empty() ? SourceText{} : run.sources[0];
    const WarpRequest request = Waste{}.request;
    return join(
        {search.objective, outcome.command, source.file, request.array, run.not_checked,
         run.learner_code, run.compiler_flags.to_string(), KernelRecord{}.why_not_counted,
         format_count(result.trial.value_or(SearchTrial{}).values_again.size() + run.orders.size() +
                      run.checked_unoptimised + KernelRecord{}.spilled_bytes)},
        " ");
  }

  static std::string figures_of(const CaseResult& result, const DeviceInfo& device) {
    const KernelRecord kernel = result.kernels.empty() ? KernelRecord{} : result.kernels[0];
    Counts counts = kernel.counts.value_or(Counts{}).scaled_by(2);
    for (const LineCounts& line : kernel.lines) counts += line.counts;
    const Estimate estimate = kernel.estimate.value_or(Estimate{});
    const bool is_met =
        !result.techniques.empty() && result.techniques[0].state == Technique::State::met;
    return join(
        {short_name(device), with_article(device), device.estimated_for, kernel.bound,
         format_flop_rate(result.flops_per_second()),
         format_flop_rate(peak_flops_per_second(device, result.arithmetic)),
         format_percent(fraction_of_peak_flops(result, device)),
         std::string(to_string(result.arithmetic)), format_seconds(estimate.seconds),
         estimate.wastes.empty() ? "" : estimate.wastes[0].kind, format_count(counts.blocks),
         is_met && result.rankable() && are_level(result, result) ? "met" : ""},
        " ");
  }

  MatrixShape shape_;
  std::vector<float> host_x_, expected_;
  Buffer<float> x_, y_, kept_;
  OutputArray result_;
};

}  // namespace

GPUHOST_PLUGIN("release_0_2", Release)
