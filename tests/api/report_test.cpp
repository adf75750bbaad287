#include <gpuhost/charts.hpp>
#include <gpuhost/testing.hpp>

namespace gpuhost::testing {
namespace {

CaseResult timed(const char* variant, int n, int block, double seconds) {
  return {.variant = variant,
          .device = "GPU",
          .problem = {{"n", n}},
          .launch = {{"cuda-block", block}},
          .seconds = {seconds, seconds / 2, seconds * 2, {seconds}},
          .bytes = 80};
}

struct Sweep {
  std::vector<CaseResult> results{timed("slow", 100, 32, 8),
                                  timed("slow", 100, 64, 4),
                                  timed("fast", 100, 32, 2),
                                  timed("slow", 1, 32, 1),
                                  {.variant = "broken", .status = Status::wrong}};
  RunInfo run;
  Document document;
  Report::Cases cases = Report(run, results, document).timed();
};

TEST_CASE_FIXTURE(Sweep, "cases are picked and ranked by their medians") {
  REQUIRE(cases.size() == 4);
  CHECK(best_of_each_variant(cases) == Report::Cases{cases[3], cases[2]});
  CHECK(fastest_first(cases) == Report::Cases{cases[3], cases[2], cases[1], cases[0]});
  results[1].problem.set("mode", "other");
  CHECK(along(cases, {{"n", 5}}, "n") == Report::Cases{cases[0], cases[2], cases[3]});
}

TEST_CASE_FIXTURE(Sweep, "a line runs through the fastest case at each value in rising order") {
  const Chart chart = line_chart(cases, "n");
  REQUIRE(chart.series.size() == 1);
  const std::vector<Point>& points = chart.series[0].points;
  REQUIRE(points.size() == 2);
  CHECK((points[0].x == 1 && points[1].x == 100 && points[1].y == 4));
  CHECK((chart.x.logarithmic && !chart.y.logarithmic));
  CHECK(line_chart(cases, "absent").series.empty());
}

TEST_CASE_FIXTURE(Sweep, "a rate's interval is that of the time turned round") {
  const Chart chart = bar_chart({cases[2]}, Measure::rate);
  const Point& bar = chart.series.at(0).points.at(0);
  CHECK((bar.y == 40 && bar.low == 20 && bar.high == 80));
  CHECK(chart.categories == std::vector<std::string>{"fast"});
  CHECK(chart.y.unit == "B/s");
}

TEST_CASE_FIXTURE(Sweep, "an emulated time says so and has no share of the peak") {
  const DeviceInfo device{.name = "GPU", .peak_bytes_per_second = 100};
  CHECK(fraction_of_peak(results[2], device) == 0.4);
  results[2].emulated = true;
  CHECK(fraction_of_peak(results[2], device) == 0);
  CHECK(format_time(results[2]) == "2.00 s (emulated)");
  CHECK(bar_chart(cases).y.label == "emulated time");
}

}  // namespace
}  // namespace gpuhost::testing
