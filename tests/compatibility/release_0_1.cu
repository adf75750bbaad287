// An exercise that calls every function of release 0.1's API, as its users did.
#include <gpuhost/exercise.hpp>

#include <fmt/core.h>

namespace {

using namespace gpuhost;

__global__ void scale(const float* x, float* y, int* steps, unsigned* calls, float* spare,
                      std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[i] = spare[i] = FACTOR * x[i];
  ++steps[i];
  atomicAdd(calls, 1U);
}

class Release final : public Exercise {
 public:
  static void describe(Description& d) {
    d.summary("uses all of the API");
    d.size("n", 4096, "length").at_most(1 << 20).on_cpu(1000).short_name('n').positional();
    d.integer("shift", 0, "unused").at_least(-4).multiple_of(2).for_launch();
    d.number("weight", 0.5, "unused").default_text("a quarter");
    d.choice("mode", {"plain", "refuse"}, "what setup does");
    d.text("label", "none", "ends the output").as_setting();
    d.flag("loud", "warns");
    d.input_file("bytes", "is read").together_with("words");
    d.input_file("words", "is read as text");
    d.output_file("copy", "gets both");
    d.cuda_block(64);
    d.variant_option("way", 'w');
    d.variant("serial", "").on_host().needs_memory([](const Parameters& p) {
      return MemoryNeed{.setup = 8 * p.number("n"), .buffers = 20 * p.number("n")};
    });
    d.variant("kernel", "").with_loop_figures();
    d.variant("best", "").tuned().takes({"cuda-block"});
    d.variant("bound", "").limit();
    d.variant("vendor", "").peer().needs_gpu();
    d.variant("absent", "").skip("not installed");
    d.variant("declined", "");
    d.check_case({{"n", 100}});
    d.grading_case({{"n", 101}, {"weight", 1.5}, {"mode", "plain"}});
  }

  void plan(Plan& plan) override {
    plan.set_default("weight", {0.25});
    if (plan.checking()) plan.set("copy", {});
    if (!plan.values("copy").empty()) require_writable(plan.values("copy")[0].text());
    if (plan.given("loud")) {
      plan.warn(count_of(plan.variants().size(), "variant") + " on " + plan.device().backend);
    }
  }

  void adjust(Case& planned) override {
    if (planned.variant() == "declined") planned.skip("declined");
    if (planned.parameters().integer("n") == 7) planned.parameters().set("n", 8);
  }

  void setup(const Problem& problem) override {
    if (problem.text("mode") == "refuse") throw InputError("refused");
    if (problem.device.max_threads_per_block == 0) throw MachineError("no device");
    Random random = problem.random("x");
    host_x_ = random.floats(problem.size("n"), 1, 2);
    host_x_[0] = random.unit() + static_cast<float>(random.doubles(1, 1, 2)[0]);
    host_steps_ =
        Random(problem.seed + random.next() + random.below(9)).integers<int>(host_x_.size(), 1, 9);
    for (const float x : host_x_) expected_.push_back(FACTOR * x);
    if (problem.has("bytes")) {
      contents_ = read_file(problem.text("bytes"), 99) + read_text_file(problem.text("words"), 99);
    }
    problem_ = problem;
  }

  void allocate(Device& device) override {
    const std::size_t n = host_x_.size();
    x_ = device.input("x", host_x_);
    y_ = device.output<float>("y", n);
    steps_ = device.in_out("steps", host_steps_);
    calls_ = device.zeroed<unsigned>("calls", 1);
    spare_ = device.scratch<float>(device.variant() + device.info().backend,
                                   n + device.launch().cuda_block);
    reference_ = device.reference("expected", expected_);
    device.count_bytes(8 * n);
  }

  void launch(const Launch& launch) override {
    const std::size_t n = x_.size();
    if (launch.variant != "serial") {
      const unsigned blocks =
          std::min(launch.blocks_for(n), Launch::blocks_for(n, launch.cuda_block));
      scale<<<blocks, launch.cuda_block>>>(x_.data(), y_.data(), steps_.data(), calls_.data(),
                                           spare_.data(), n);
      return;
    }
    for (std::size_t i = 0; i < n; ++i, ++*calls_.data()) {
      y_.data()[i] = FACTOR * x_.data()[i];
      ++steps_.data()[i];
    }
  }

  void verify(Verdict& verdict) override {
    verdict.expect_equal(y_, reference_);
    verdict.expect_close(y_, reference_, {.ulps = 1, .follows_data = true});
    verdict.expect_close(y_, reference_, default_tolerance);
    verdict.expect_close(y_, expected_, Tolerance{1e-9, 1e-6});
    verdict.expect_close("calls", calls_.read()[0], static_cast<double>(y_.size()));
    if (!verdict.expect(steps_.read(0, 1)[0] == host_steps_[0] + 1, "no step")) {
      verdict.fail("so nothing ran");
      verdict.explain(verdict.launch().variant);
    }
    verdict.metric("weight", verdict.launch().number("weight"));
    verdict.note("a note");
  }

  void cross_check(Trial& trial) override {
    x_.write(std::vector<float>(x_.size(), 2));
    trial.run("twos");
    trial.expect_equal(y_, std::vector<float>(y_.size(), 2 * FACTOR));
  }

  void conclude(Conclusion& conclusion) override {
    if (conclusion.checking() || !conclusion.first_time("end")) return;
    if (problem_.has("copy")) replace_file(problem_.text("copy"), contents_);
    if (problem_.flag("loud")) conclusion.warn("first is " + conclusion.result().variant);
    conclusion.print(csv_text(problem_.value("label").text()));
  }

  void report(Report& report) override {
    report.title(report.run().plugin);
    report.add_overview();
    const Report::Cases timed = report.timed();
    if (timed.empty()) return;
    const CaseResult& best = *fastest(report.timed_by_problem().back());
    const Report::Cases kernels = along(of_variant(timed, "kernel"), best.problem, "n");
    Chart lines = line_chart(kernels, "n", Measure::rate);
    lines.levels.push_back(Level{"peak", report.device().peak_bytes_per_second});
    const Chart own{
        Chart::Kind::lines, "own", Axis{"x", "", true},
        Axis{"y", "s"},     {},    {Series{"one", {point_of(1, best), Point{2, 3, 2, 4}}}}};
    report.section("All", Section::Rank::detail)
        .paragraph(figures_of(best, report.device()))
        .add(Paragraph{fmt::format("{} {}", to_string(best.status), to_string(best.kind))})
        .add(List{{join({"a", "b"}, "-"), list_of({"a", "b"}, "or"),
                   std::string(trim(split(" a, b", ',')[1]))},
                  true})
        .add(Table{"caption", {"cases"}, {{format_count(report.results().size())}}})
        .add(bar_chart(fastest_first(best_of_each_variant(timed))))
        .add(lines)
        .add(own);
  }

 private:
  static std::string figures_of(const CaseResult& result, const DeviceInfo& device) {
    const KernelRecord kernel = result.kernels.empty() ? KernelRecord{} : result.kernels[0];
    return join({format_time(result), format_seconds(result.seconds.low), format_bytes(1024),
                 format_rate(result.bytes_per_second()),
                 format_ratio(result.timed() && result.seconds.overlaps(result.seconds) ? 1 : 2),
                 format_percent(fraction_of_peak(result, device)),
                 format_figure(occupancy(device, kernel).fraction),
                 format_count(registers_per_warp(kernel.registers) * kernel.blocks() *
                              kernel.threads_per_block()),
                 result.parameters().to_string(), result.problem.entries()[0].first},
                " ");
  }

  Problem problem_;
  std::string contents_;
  std::vector<float> host_x_, expected_;
  std::vector<int> host_steps_;
  Buffer<float> x_, y_, spare_, reference_;
  Buffer<int> steps_;
  Buffer<unsigned> calls_;
};

}  // namespace

GPUHOST_PLUGIN("release_0_1", Release)
