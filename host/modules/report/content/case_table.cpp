#include "host/modules/report/content/case_table.hpp"

#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/content/tables.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/support/kernel_records.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace gpuhost {
namespace {

// The wider side of the interval as a part of the median, or both sides where it is lopsided.
std::string interval_cell(const Timing& time) {
  if (time.low == time.high && time.samples.size() < 2) return "1 sample";
  if (time.median <= 0) return "";
  const double below = 100 * (1 - time.low / time.median);
  const double above = 100 * (time.high / time.median - 1);
  if (std::abs(above - below) > 10) return fmt::format("-{:.0f}/+{:.0f}%", below, above);
  const double wider = std::max(below, above);
  return fmt::format("+/-{:.{}f}%", wider, wider < 10 ? 1 : 0);
}

std::vector<std::string> time_cells(const CaseResult& result, const DeviceInfo& device,
                                    bool says_where) {
  if (!result.timed()) return {};
  const double peak = fraction_of_peak(result, device);
  const double share_of_flops = fraction_of_peak_flops(result, device);
  const char* where = result.estimated  ? "estimated"
                      : result.emulated ? "emulated"
                      : result.on_host  ? "host"
                                        : "GPU";
  return {format_seconds(result.seconds.median),
          says_where ? where : "",
          result.estimated ? "" : interval_cell(result.seconds),
          result.bytes > 0 ? format_figure(result.bytes_per_second() / 1e9) : "",
          peak > 0 ? format_percent(peak) : "",
          result.flops > 0 ? format_figure(result.flops_per_second() / 1e9) : "",
          share_of_flops > 0 ? format_percent(share_of_flops) : ""};
}

bool competes(const CaseResult& result) {
  return result.rankable() && !(result.trial && result.trial->is_set_aside);
}

}  // namespace

SweptParameters swept_parameters(const std::vector<CaseResult>& cases) {
  Parameters first;
  std::set<std::string> varies;
  std::set<std::string> of_problems;
  for (const auto group : {&CaseResult::problem, &CaseResult::launch}) {
    for (const CaseResult& result : cases) {
      for (const auto& [name, value] : (result.*group).entries()) {
        if (!first.has(name)) first.set(name, value);
        if (first.value(name) != value) varies.insert(name);
        if (group == &CaseResult::problem) of_problems.insert(name);
      }
    }
  }
  // One run of a program may have arguments, and another none.
  for (const CaseResult& result : cases) {
    for (const std::string& name : of_problems) {
      if (!result.problem.has(name)) varies.insert(name);
    }
  }
  SweptParameters swept;
  for (const auto& [name, value] : first.entries()) {
    if (varies.contains(name)) {
      swept.varying.push_back(name);
    } else {
      swept.fixed.set(name, value);
    }
  }
  return swept;
}

std::string readable(const Value& value) {
  const bool is_long = value.type() == Value::Type::integer && value.integer() >= 10'000;
  return is_long ? format_count(static_cast<std::uint64_t>(value.integer())) : value.text();
}

std::string readable(const Parameters& parameters) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : parameters.entries()) {
    if (!value.text().empty()) parts.push_back(name + " " + readable(value));
  }
  return join(parts, ", ");
}

std::vector<std::string> case_cells(const CaseResult& result,
                                    const std::vector<std::string>& varying) {
  std::vector<std::string> cells{result.variant};
  const Parameters parameters = result.parameters();
  for (const std::string& name : varying) {
    cells.push_back(parameters.has(name) ? readable(parameters.value(name)) : "-");
  }
  return cells;
}

Table case_table(const Results& results) {
  std::vector<std::string> varying = swept_parameters(results.cases).varying;
  // The terminal has only the best trials of a search, and they may all agree in a parameter.
  const SearchInfo search = results.run.search.value_or(SearchInfo{});
  for (const SearchOutcome& outcome : search.searches) {
    for (const auto& [name, share] : outcome.importance.entries()) {
      if (std::ranges::count(varying, name) == 0) varying.push_back(name);
    }
  }
  const bool shows_objective =
      search.objective != "time" && !search.objective.ends_with("_per_second");
  const auto any_timed = [&](auto holds) {
    return std::ranges::any_of(results.cases,
                               [&](const CaseResult& c) { return c.timed() && holds(c); });
  };
  const bool has_estimates = any_timed([](const CaseResult& c) { return c.estimated; });
  const bool has_only_estimates =
      has_estimates && !any_timed([](const CaseResult& c) { return !c.estimated; });
  const bool says_where =
      !has_only_estimates && any_timed([](const CaseResult& c) { return c.emulated || c.on_host; });

  Table table{"", {"variant"}};
  table.header.insert(table.header.end(), varying.begin(), varying.end());
  table.header.insert(table.header.end(),
                      {"status", search.objective,
                       has_only_estimates ? "estimate"
                       : has_estimates    ? "time"
                                          : "median",
                       "where", "interval", "GB/s", "of peak", "GFLOP/s", "of fp32"});
  for (const CaseResult& result : results.cases) {
    std::vector<std::string>& row = table.rows.emplace_back(case_cells(result, varying));
    row.emplace_back(to_string(result.status));
    const std::optional<double> figure = result.trial.value_or(SearchTrial{}).value;
    row.push_back(shows_objective && figure ? fmt::format("{:.6g}", *figure) : "");
    for (std::string& cell : time_cells(result, results.run.device, says_where)) {
      row.push_back(std::move(cell));
    }
  }
  table = tidied(std::move(table));
  drop_empty_columns(table);
  return table;
}

// Variants of one problem may move different amounts of data, so they are compared by time. Only
// where each problem has a single case does the rate say more: FLOP/s where every case counts
// them, since the bytes of such a problem grow more slowly than its work.
Bars case_bars(const std::vector<CaseResult>& cases) {
  // Emulated times mean nothing, and the host's are not worth bars by themselves.
  if (std::ranges::any_of(cases, [](const CaseResult& c) {
        return c.timed() && c.emulated && c.backend == "cpu";
      })) {
    return {"", std::vector<double>(cases.size())};
  }
  std::map<std::string, double> shortest;
  const bool all_count_flops =
      std::ranges::all_of(cases, [](const CaseResult& c) { return !c.timed() || c.flops > 0; });
  const auto rate_of = [&](const CaseResult& result) {
    return all_count_flops ? result.flops_per_second() : result.bytes_per_second();
  };
  std::size_t timed = 0;
  double highest_rate = 0;
  for (const CaseResult& result : cases) {
    if (!competes(result)) continue;
    double& time = shortest.try_emplace(result.problem.to_string(), 1e300).first->second;
    time = std::min(time, result.seconds.median);
    highest_rate = std::max(highest_rate, rate_of(result));
    ++timed;
  }
  const bool by_rate = shortest.size() == timed && highest_rate > 0;
  Bars bars{timed == 0 ? "" : by_rate ? "rate" : "speed"};
  for (const CaseResult& result : cases) {
    double& fraction = bars.fractions.emplace_back();
    if (!competes(result) || result.seconds.median <= 0) continue;
    fraction = by_rate ? rate_of(result) / highest_rate
                       : shortest[result.problem.to_string()] / result.seconds.median;
  }
  return bars;
}

std::string tally(const std::vector<CaseResult>& cases) {
  std::map<Status, std::size_t> counts;
  for (const CaseResult& result : cases) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", format_count(count), to_string(status)));
  }
  return count_of(cases.size(), "case") + (parts.empty() ? "" : ": " + join(parts, ", "));
}

std::string completeness(const Results& results) {
  const RunInfo& run = results.run;
  const std::string planned =
      run.sweep_cases > 0 ? "the sweep's " + format_count(run.sweep_cases) : "the planned";
  const std::string share = format_count(results.cases.size()) + " of " + planned + " cases";
  if (run.shards > 1) {
    return fmt::format("Shard {}/{}{}: {}. `gpuhost report` merges the shards.", run.shard,
                       run.shards, run.partial ? ", partial" : "", share);
  }
  if (run.partial && run.search) return "These results are partial: the search was stopped.";
  return run.partial ? "These results are partial: they hold " + share + "." : "";
}

std::vector<std::string> caveats(const Results& results) {
  std::vector<std::string> lines;
  const auto any = [&](auto holds) { return std::ranges::any_of(results.cases, holds); };
  if (any([](const CaseResult& c) { return c.timed() && c.estimated; })) {
    lines.push_back("The kernels' times are estimates for " + with_article(results.run.device) +
                    "; no GPU has run them, and the host's own code is not counted.");
    if (any([](const CaseResult& c) { return c.timed() && !c.rankable(); })) {
      lines.emplace_back(
          "A case that is marked as emulated gave the device no work, and its time means nothing.");
    }
  } else if (any([](const CaseResult& c) { return c.timed() && c.emulated; })) {
    lines.emplace_back(
        "Times are emulated: the kernels ran on a CPU, so they support no claim about a GPU.");
  }
  const auto has_unchecked = [](const CaseResult& c) {
    return c.status == Status::ok && has_technique(c, Technique::State::unchecked);
  };
  if (!results.run.learner_files.empty() && any(has_unchecked)) {
    lines.emplace_back(
        "Not checked: the techniques that the task requires. A run on the simulator without "
        "--check shows them.");
  }
  if (const std::string gaps = not_checked(results); !gaps.empty()) {
    lines.push_back("Not checked: " + gaps + ".");
  }
  if (std::string part = completeness(results); !part.empty()) lines.push_back(std::move(part));
  if (const std::vector<std::string> devices = devices_of(results.cases); devices.size() > 1) {
    lines.push_back("The cases ran on different devices: " + list_of(devices) + ".");
  }
  return lines;
}

}  // namespace gpuhost
