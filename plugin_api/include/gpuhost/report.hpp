#pragma once

#include <gpuhost/document.hpp>
#include <gpuhost/results.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuhost {

// A sweep's results, and the document to be written about them. The host adds the table of cases,
// the failures, the device, the method and the warning on emulated times by itself. On `sim` a
// kernel's time is an estimate, and on `cpu` it means nothing: see CaseResult::rankable.
//
// Any case may have failed, been skipped or be missing, and under --check none has a time.
class Report {
 public:
  using Cases = std::vector<const CaseResult*>;

  // A column that an exercise adds to the ladder's table. It is left out if every cell is empty.
  struct Column {
    std::string heading;
    std::function<std::string(const CaseResult&)> cell;
  };

  // A test can make one too. All three must outlive it.
  Report(const RunInfo& run, const std::vector<CaseResult>& results, Document& document)
      : run_(run), results_(results), document_(document) {}

  const RunInfo& run() const { return run_; }
  const DeviceInfo& device() const { return run_.device; }
  const std::vector<CaseResult>& results() const { return results_; }

  // The cases that have a time, in the sweep's order; and the same grouped by problem.
  Cases timed() const;
  std::vector<Cases> timed_by_problem() const;
  // Those of the problem that moves the most bytes, or of the last such; none if no case has a
  // time.
  Cases largest_problem() const;

  // What the times of these cases are, as a sentence for a caption; empty where all are measured.
  std::string basis(const Cases& cases) const;

  void title(std::string text) { document_.title = std::move(text); }

  // The section with this heading; a new one goes at the end.
  Section& section(const std::string& heading, Section::Rank rank = Section::Rank::main);

  // The default report, under the heading "Overview": the fastest variant, the ladder of the
  // largest problem as a chart and a table, and charts of what was swept.
  void add_overview() { add_overview({}); }
  void add_overview(const std::vector<Column>& own_columns);

  // Its parts, for a report with another layout. Each takes the cases of one problem.
  //
  // The ladder is each variant's fastest case: the baselines, the teaching kernels in the order of
  // their declaration, the tuned ones, the peers and the limits.
  static Cases ladder(const Cases& cases);
  // Time, rates, the gain over the rung before, and the speed against the best peer and the limit.
  Table ladder_table(const Cases& cases, const std::vector<Column>& own_columns = {}) const;
  // A bar for each variant: its rate where all do the same work on a GPU, and otherwise its time.
  Chart ladder_chart(const Cases& cases) const;

 private:
  const RunInfo& run_;
  const std::vector<CaseResult>& results_;
  Document& document_;
};

Report::Cases of_variant(const Report::Cases& cases, std::string_view variant);
// Those whose times are measured or estimated, and so may be ranked and charted.
Report::Cases rankable(Report::Cases cases);
// Those whose problem differs from `problem` in nothing but this parameter.
Report::Cases along(const Report::Cases& cases, Parameters problem, std::string_view parameter);

// Whether nothing tells their times apart: the intervals overlap, or two estimates are within 3%.
bool are_level(const CaseResult& a, const CaseResult& b);

// These go by the median, but a search's winner stays the best of its variant: it was timed again.
const CaseResult* fastest(const Report::Cases& cases);  // null for no cases
Report::Cases fastest_first(Report::Cases cases);
Report::Cases best_of_each_variant(const Report::Cases& cases);  // in the sweep's order

// The median, as in "6.70 us", "6.70 us (estimated)" or "12.1 ms (emulated)".
std::string format_time(const CaseResult& result);
// Of the device's peak bandwidth; 0 where that means nothing, as on the host and on `cpu`.
double fraction_of_peak(const CaseResult& result, const DeviceInfo& device);
// Likewise of its peak FLOP/s in the case's arithmetic, and 0 too where that peak is unknown.
double fraction_of_peak_flops(const CaseResult& result, const DeviceInfo& device);

}  // namespace gpuhost
