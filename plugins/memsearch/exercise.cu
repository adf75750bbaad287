// The exercise: one block searches an array, kept in each of four memory spaces. The short options,
// the partId line and the rows of output.csv are what the course's grader expects.
#include <fmt/core.h>
#include <gpuhost/exercise.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "input/haystack.hpp"
#include "kernels.cuh"
#include "report/report.hpp"
#include "report/row_file.hpp"

namespace memsearch {
namespace {

// How a kernel gets the values: in a buffer that it changes, in one that it only reads, or in
// constant memory.
enum class Values { in_out, input, constant };

class Memsearch final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("one block searches an array in global, constant, shared and register memory");
    d.size("elements", 256, "elements per thread; cut so that there are at most 16,384 in all")
        .short_name('m');
    d.size("threads", 64, "threads in the block").at_least(32).at_most(1024).short_name('t');
    d.choice("matches", {"one", "none", "many", "all"}, "how many values match");
    d.text("part-id", "test", "names the run for the course's grader").short_name('p').as_setting();
    d.output_file("output", "gets a row for each verified case").default_text("output.csv");

    d.variant_option("kernel", 'k');
    const auto space = [&d](const char* name, const char* help, Values kept) {
      return d.variant(name, help).takes({}).allocates(&Memsearch::place_values, kept);
    };
    space("global", "increments and compares in global memory", Values::in_out)
        .runs(&Memsearch::search<search_global>);
    space("constant", "reads constant memory, and increments a copy", Values::constant)
        .runs(&Memsearch::search_in_constant)
        .verifies(&Memsearch::verify_use, "reads constant memory",
                  &gpuhost::Counts::constant_requests);
    space("shared", "copies to shared memory, and works there", Values::input)
        .runs(&Memsearch::search<search_shared>)
        .verifies(&Memsearch::verify_use, "uses shared memory", &gpuhost::Counts::shared_requests);
    space("register", "works in registers, a chunk at a time", Values::input)
        .runs(&Memsearch::search<search_register>)
        .verifies(&Memsearch::verify_registers);

    // A partial warp with a partial chunk, and the full array in the largest block.
    d.check_case({{"elements", 67}, {"threads", 45}});
    d.check_case({{"elements", 16}, {"threads", 1024}});
    d.grading_case({{"elements", 1}, {"threads", 32}});
    d.grading_case({{"elements", 131}, {"threads", 45}});
    d.grading_case({{"elements", 512}, {"threads", 32}});
    d.grading_case({{"elements", 16}, {"threads", 1024}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    if (plan.given("cuda-block")) plan.warn("--cuda-block is ignored: -t sets the block's size");

    const std::string part_id = plan.values("part-id").at(0).text();
    if (part_id.find_first_of("\r\n") != std::string::npos) {
      throw gpuhost::InputError("--part-id has a line break, but the partId line is one line");
    }
    plan.set_default("output", {"output.csv"});
    const std::string output = plan.values("output").at(0).text();
    if (output == "-") {
      throw gpuhost::InputError("--output appends to a file; for standard output, use --csv -");
    }
    if (!plan.checking()) require_appendable(output);
  }

  void adjust(gpuhost::Case& planned) override {
    gpuhost::Parameters& p = planned.parameters();
    const std::size_t most = max_values / p.size("threads");
    if (p.size("elements") <= most) return;
    planned.warn(
        fmt::format("{} elements x {} threads exceeds 16,384; using {} elements per thread",
                    p.size("elements"), p.size("threads"), most));
    p.set("elements", most);
  }

  void setup(const gpuhost::Problem& problem) override {
    problem_ = problem;
    threads_ = problem.size("threads");
    haystack_ = haystack_with(problem.text("matches"));
  }

  void allocate(gpuhost::Device& device) override {
    found_ = device.zeroed<int>("found", haystack_.values.size());
    device.count_bytes(haystack_.values.size() * sizeof(std::uint16_t));
  }

  void place_values(gpuhost::Device& device, Values kept) {
    kept_ = kept;
    if (kept == Values::constant) return upload(haystack_);
    values_ = kept == Values::in_out ? device.in_out("values", haystack_.values)
                                     : device.input("values", haystack_.values);
    search_ = device.input("search", std::array{haystack_.search});
  }

  template <auto kernel>
  void search() {
    kernel<<<1, threads_>>>(values_.data(), search_.data(), found_.data());
  }

  void search_in_constant() { search_constant<<<1, threads_>>>(found_.data()); }

  void verify(gpuhost::Verdict& verdict) override {
    judge(verdict, haystack_);
    verdict.metric("target", haystack_.search.target);
    verdict.metric("found", matches_found());
  }

  void verify_use(gpuhost::Verdict& verdict, const char* technique,
                  std::uint64_t gpuhost::Counts::*requests) {
    verify(verdict);
    verdict.require(technique,
                    [requests](const gpuhost::Counts& counts) { return counts.*requests > 0; });
  }

  // Only nvcc decides what goes to local memory, so the CPU cannot tell.
  void verify_registers(gpuhost::Verdict& verdict) {
    verify(verdict);
#ifndef GPUHOST_CPU
    cudaFuncAttributes attributes{};
    if (cudaFuncGetAttributes(&attributes, search_register) != cudaSuccess) return;
    verdict.metric("local_bytes", static_cast<double>(attributes.localSizeBytes));
    verdict.expect(attributes.localSizeBytes == 0,
                   fmt::format("search_register has {} bytes of local memory a thread; unroll the "
                               "loops over the chunk, make it smaller, or take out a printf",
                               attributes.localSizeBytes));
#endif
  }

  // One match tests one position. These test them all, the wrap, and that no thread stops early.
  void cross_check(gpuhost::Trial& trial) override {
    for (const std::string matches : {"none", "one", "many", "all"}) {
      if (matches == problem_.text("matches")) continue;
      const Haystack haystack = haystack_with(matches);
      upload(haystack);
      trial.run("--matches " + matches);
      if (!judge(trial, haystack)) return;
    }
  }

  void conclude(gpuhost::Conclusion& conclusion) override {
    const gpuhost::CaseResult& result = conclusion.result();
    const std::string part_id = problem_.text("part-id");
    const unsigned span = haystack_.search.span;
    conclusion.print(fmt::format("partId: {} elements: {} threads: {} kernel: {}", part_id, span,
                                 threads_, result.variant));
    if (conclusion.checking()) return;

    const std::string output = problem_.text("output");
    append_row(output, fmt::format("{},{},{},{},{:.9f}", gpuhost::csv_text(part_id), result.variant,
                                   threads_, span, result.seconds.median));
    if (result.estimated) {
      conclusion.warn(
          fmt::format("the times added to {} are estimates; no GPU has run the kernels", output));
    } else if (result.emulated) {
      conclusion.warn(fmt::format(
          "the times added to {} are emulated on the CPU, and say nothing about a GPU", output));
    }
  }

  void report(gpuhost::Report& report) override { write_report(report); }

 private:
  Haystack haystack_with(const std::string& matches) const {
    return make_haystack(problem_.size("elements"), threads_, matches, problem_.random(matches));
  }

  double matches_found() const {
    const std::vector<int> flags = found_.read();
    return std::count_if(flags.begin(), flags.end(), [](int flag) { return flag != 0; });
  }

  void upload(const Haystack& haystack) const {
    if (kept_ == Values::constant) {
      copy_to_constant(haystack.values.data(), haystack.values.size(), haystack.search);
    } else {
      values_.write(haystack.values);
      search_.write(std::array{haystack.search});
    }
  }

  bool judge(gpuhost::Verdict& verdict, const Haystack& haystack) const {
    if (!verdict.expect_equal(found_, haystack.found())) {
      if (haystack.search.target == 0 && matches_found() == 0) {
        verdict.explain("nothing was found, though 65,535 + 1 wraps to the target of 0");
      }
      return false;
    }
    return kept_ != Values::in_out || verdict.expect_equal(values_, haystack.incremented());
  }

  gpuhost::Problem problem_;
  unsigned threads_ = 0;
  Haystack haystack_;

  Values kept_ = Values::input;
  gpuhost::Buffer<std::uint16_t> values_;
  gpuhost::Buffer<Search> search_;
  gpuhost::Buffer<int> found_;
};

}  // namespace
}  // namespace memsearch

GPUHOST_PLUGIN("memsearch", memsearch::Memsearch)
