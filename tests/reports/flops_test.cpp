// FLOP/s in each output, and the percent of the peak only where the peak is known.
#include "sample_results.hpp"

#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/documents/scale.hpp"
#include "host/modules/report/files/csv.hpp"
#include "host/modules/report/terminal/terminal.hpp"

#include <gpuhost/charts.hpp>
#include <gpuhost/text.hpp>

#include <cstdint>
#include <string>
#include <vector>

using namespace gpuhost;
using namespace gpuhost::samples;
using testing::Containing;

namespace {

// 5 TFLOP/s.
CaseResult counted(const std::string& variant, Arithmetic arithmetic) {
  CaseResult result = timed(variant, 1e-3);
  result.flops = 5'000'000'000;
  result.arithmetic = arithmetic;
  return result;
}

// On a GPU whose peak in float is 20 TFLOP/s.
Results sweep_with_peak(std::vector<CaseResult> cases) {
  Results results = sweep(std::move(cases));
  results.run.device.multiprocessors = 100;
  results.run.device.cores_per_multiprocessor = 100;
  results.run.device.clock_hz = 1e9;
  return results;
}

}  // namespace

TEST_CASE("only float on the cores of the GPU that ran is set against its peak") {
  const DeviceInfo device = sweep_with_peak({}).run.device;
  const CaseResult single = counted("a", Arithmetic::fp32);
  CHECK(fraction_of_peak_flops(single, device) == doctest::Approx(0.25));
  for (const Arithmetic other :
       {Arithmetic::unspecified, Arithmetic::fp64, Arithmetic::fp16, Arithmetic::tensor}) {
    CHECK(fraction_of_peak_flops(counted("a", other), device) == 0);
  }
  std::vector<CaseResult> elsewhere(3, single);
  elsewhere[0].on_host = true;
  elsewhere[1].emulated = true;
  elsewhere[2].device = "Another GPU";
  for (const CaseResult& result : elsewhere) CHECK(fraction_of_peak_flops(result, device) == 0);
}

TEST_CASE("FLOP/s stand beside GB/s in the table of every format") {
  const Results results =
      sweep_with_peak({counted("cores", Arithmetic::fp32), counted("wmma", Arithmetic::tensor),
                       timed("copy", 1e-3)});
  const std::string text = terminal_text(results, {});
  CHECK(line_with(text, "status") == Containing("GB/s of peak GFLOP/s of fp32"));
  CHECK(line_with(text, "cores ") == Containing("2.00 0.200% 5,000 25.0% #"));
  CHECK(line_with(text, "wmma ") == Containing("2.00 0.200% 5,000 #"));
  CHECK(line_with(text, "copy ") == Containing("2.00 0.200% #"));

  const Workspace workspace;
  for (const char* name : {"r.md", "r.html"}) {
    REQUIRE(workspace.report(results, {"--report", name}).status == 0);
    for (const char* part : {"GFLOP/s", "5,000", "25.0%", "20.0 TFLOP/s in fp32"}) {
      CHECK(workspace.read(name) == Containing(part));
    }
  }
}

TEST_CASE("a sweep that counts no FLOPs says nothing of them") {
  const Results results = sweep_with_peak({timed("copy", 1e-3)});
  CHECK(occurrences(terminal_text(results, {}), "FLOP") == 0);
  CHECK(occurrences(csv_table(results) + to_json_text(results), "flops") == 0);
}

TEST_CASE("FLOPs are a whole number in a results file, and the last columns of a CSV file") {
  CaseResult result = counted("a", Arithmetic::fp32);
  result.metrics = {{"flops", 7}};
  const Results results = sweep_with_peak({result});
  const std::string json = to_json_text(results);
  CHECK(json == Containing(R"("flops":5000000000,"arithmetic":"fp32")"));
  CHECK(to_json_text(parse_results(json, "r.json")) == json);

  const std::string csv = csv_table(results);
  CHECK(csv == Containing(",partial,n,metric_flops,flops,arithmetic,flops_per_second,"
                          "fraction_of_peak_flops\n"));
  CHECK(csv == Containing(",false,1000,7,5000000000,fp32,5000000000000,0.25\n"));
}

TEST_CASE("a chart of FLOP/s has its interval, and prefixes on its axis") {
  const CaseResult result = counted("a", Arithmetic::fp32);
  const Chart chart = bar_chart({&result}, Measure::flops);
  const Point point = chart.series.at(0).points.at(0);
  CHECK(point.y == doctest::Approx(5e12));
  CHECK(point.low == doctest::Approx(5e12 / 1.01));
  CHECK(Scale(chart.y, {point.y}, Scale::Fit::from_zero, 6).title() == "rate (TFLOP/s)");
  CHECK(format_on_axis(point.y, chart.y) == "5.00 TFLOP/s");
  CHECK(format_flop_rate(412e9) == "412 GFLOP/s");
}
