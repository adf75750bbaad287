#include "host/modules/report/files/csv.hpp"

#include "host/modules/report/content/case_table.hpp"
#include "host/modules/report/content/plain_text.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

namespace gpuhost {
namespace {

using Cells = std::vector<std::string>;
using NamedCells = std::vector<std::pair<std::string, std::string>>;

std::string text_cell(std::string_view text) { return csv_text(printable(text)); }
std::string flag_cell(bool flag) { return flag ? "true" : "false"; }
std::string measured_cell(double value) { return value == 0 ? "" : fmt::format("{}", value); }

// The columns that every file has. Parameters and metrics follow them.
NamedCells fixed_cells(const CaseResult& result, const RunInfo& run) {
  const auto if_timed = [&](double value) { return measured_cell(result.timed() ? value : 0); };
  return {{"plugin", text_cell(result.plugin)},
          {"variant", text_cell(result.variant)},
          {"kind", std::string(to_string(result.kind))},
          {"backend", text_cell(result.backend)},
          {"device", text_cell(result.device)},
          {"on_host", flag_cell(result.on_host)},
          {"emulated", flag_cell(result.emulated)},
          {"status", std::string(to_string(result.status))},
          {"message", text_cell(one_line(result.message))},
          {"median_seconds", if_timed(result.seconds.median)},
          {"low_seconds", if_timed(result.seconds.low)},
          {"high_seconds", if_timed(result.seconds.high)},
          {"samples", if_timed(static_cast<double>(result.seconds.samples.size()))},
          {"bytes", measured_cell(static_cast<double>(result.bytes))},
          {"bytes_per_second", if_timed(result.bytes_per_second())},
          {"fraction_of_peak", if_timed(fraction_of_peak(result, run.device))},
          {"host_seconds", if_timed(result.host_seconds)},
          {"host_cycles", if_timed(result.host_cycles)},
          {"upload_seconds", if_timed(result.upload_seconds)},
          {"download_seconds", if_timed(result.download_seconds)},
          {"first_run_seconds", if_timed(result.first_run_seconds)},
          {"partial", flag_cell(run.partial)}};
}

NamedCells flop_cells(const CaseResult& result, const RunInfo& run) {
  const bool is_counted = result.flops > 0;
  return {{"flops", is_counted ? std::to_string(result.flops) : ""},
          {"arithmetic", is_counted ? std::string(to_string(result.arithmetic)) : ""},
          {"flops_per_second", measured_cell(result.timed() ? result.flops_per_second() : 0)},
          {"fraction_of_peak_flops", measured_cell(fraction_of_peak_flops(result, run.device))}};
}

NamedCells count_cells(const CaseResult& result) {
  const std::optional<Counts> counts = result.counts();
  NamedCells cells;
  for (const auto& [name, member] : detail::count_fields()) {
    cells.emplace_back(std::string("count_") + name, counts ? std::to_string(*counts.*member) : "");
  }
  return cells;
}

// These come last, and only in a file that has a use for them, so that no other column moves.
NamedCells later_cells(const CaseResult& result, const RunInfo& run, bool has_flops) {
  NamedCells cells = has_flops ? flop_cells(result, run) : NamedCells{};
  if (!run.device.estimated_for.empty()) {
    cells.emplace_back("estimated_for",
                       result.estimated ? text_cell(run.device.estimated_for) : "");
  }
  if (run.search) {
    const auto& searches = run.search->searches;
    const bool is_best = std::ranges::count(searches, result.index, &SearchOutcome::best) > 0;
    cells.emplace_back("trial", result.trial ? std::to_string(result.trial->number) : "");
    cells.emplace_back("best", flag_cell(is_best));
  }
  if (const std::string flags = run.compiler_flags.to_string(); !flags.empty()) {
    cells.emplace_back("compiler_flags", text_cell(flags));
  }
  if (run.explained) std::ranges::move(count_cells(result), std::back_inserter(cells));
  return cells;
}

void gather_names(const Parameters& values, Cells& names) {
  for (const auto& entry : values.entries()) {
    if (std::ranges::count(names, entry.first) == 0) names.push_back(entry.first);
  }
}

// They go in at `place`, which moves on past them.
void add_headings(const Cells& names, const char* if_taken, Cells& header, std::ptrdiff_t& place) {
  for (const std::string& name : names) {
    const bool is_taken = std::ranges::count(header, text_cell(name)) > 0;
    header.insert(header.begin() + place++, text_cell(is_taken ? if_taken + name : name));
  }
}

void add_values(const Cells& names, const Parameters& values, Cells& row) {
  for (const std::string& name : names) {
    const Value value = values.has(name) ? values.value(name) : "";
    row.push_back(value.type() == Value::Type::text ? text_cell(value.text()) : value.text());
  }
}

}  // namespace

std::string csv_table(const Results& results) {
  Cells parameters;
  Cells metrics;
  for (const CaseResult& result : results.cases) {
    gather_names(result.parameters(), parameters);
    gather_names(result.metrics, metrics);
  }
  Cells header;
  for (const auto& cell : fixed_cells({}, results.run)) header.emplace_back(cell.first);
  std::ptrdiff_t place = std::ssize(header);
  const bool has_flops =
      std::ranges::any_of(results.cases, [](const auto& c) { return c.flops > 0; });
  for (const auto& cell : later_cells({}, results.run, has_flops)) header.emplace_back(cell.first);
  add_headings(parameters, "parameter_", header, place);
  add_headings(metrics, "metric_", header, place);

  std::string text = join(header, ",") + "\n";
  for (const CaseResult& result : results.cases) {
    Cells row;
    for (auto& cell : fixed_cells(result, results.run)) row.push_back(std::move(cell.second));
    add_values(parameters, result.parameters(), row);
    add_values(metrics, result.metrics, row);
    for (auto& cell : later_cells(result, results.run, has_flops)) {
      row.push_back(std::move(cell.second));
    }
    text += join(row, ",") + "\n";
  }
  return text;
}

}  // namespace gpuhost
