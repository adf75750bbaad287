#include "host/modules/report/terminal/terminal.hpp"

#include "host/modules/report/content/case_table.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/remarks.hpp"
#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/terminal/explanation_text.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <tuple>

namespace gpuhost {
namespace {

using console::Verbosity;

constexpr std::size_t narrowest_bar = 6;
constexpr std::size_t widest_bar = 24;
constexpr std::size_t rows_between_headers = 30;
constexpr std::size_t rows_of_a_long_run = 8;
constexpr std::size_t most_rows_before_findings = 40;
constexpr std::size_t most_rows_of_a_search = 8;

// For each case, whether a blank line goes before it: between problems, and around the long runs of
// one variant.
std::vector<bool> group_starts(const std::vector<CaseResult>& cases) {
  std::vector<bool> starts(cases.size() + 1);
  const auto mark_runs = [&](std::size_t shortest, const auto& same) {
    for (std::size_t first = 0, end = 1; end <= cases.size(); ++end) {
      if (end < cases.size() && same(cases[first], cases[end])) continue;
      if (end - first >= shortest) starts[first] = starts[end] = true;
      first = end;
    }
  };
  mark_runs(2, [](const CaseResult& a, const CaseResult& b) { return a.problem == b.problem; });
  mark_runs(rows_of_a_long_run, [](const CaseResult& a, const CaseResult& b) {
    return a.variant == b.variant && a.problem == b.problem;
  });
  starts[0] = false;
  return starts;
}

std::string cases_text(const Results& results, const TerminalStyle& style) {
  if (results.cases.empty()) return "";
  const std::vector<std::string> lines = aligned_lines(case_table(results));
  const Bars bars = case_bars(results.cases);
  const std::size_t used = std::min(style.width, display_width(lines[0]) + 2);
  const std::size_t bar_width = std::clamp(style.width - used, narrowest_bar, widest_bar);
  const auto beside = [](const std::string& line, const std::string& last) {
    return last.empty() ? line.substr(0, line.find_last_not_of(' ') + 1) : line + "  " + last;
  };
  const std::string header = style.bold(beside(lines[0], bars.heading)) + "\n";
  const std::vector<bool> starts = group_starts(results.cases);

  std::string text = header;
  std::size_t since_header = 0;
  for (std::size_t i = 0; i < results.cases.size(); ++i, ++since_header) {
    if (starts[i] || since_header >= 2 * rows_between_headers) {
      text += "\n";
      if (since_header >= rows_between_headers) {
        text += header;
        since_header = 0;
      }
    }
    const CaseResult& result = results.cases[i];
    const std::string row =
        beside(lines[i + 1], style.blue(text_bar(bars.fractions[i], bar_width, style.unicode)));
    text += result.status == Status::ok ? row
            : has_failed(result)        ? style.red(row)
                                        : style.faint(row);
    text += "\n";
  }
  return text;
}

// Most of a search's trials are of no interest, so the table has only the best of each.
std::string search_text(const Results& results, const TerminalStyle& style) {
  const double sign = results.run.search && results.run.search->maximizes ? -1 : 1;
  const auto rank = [&](const CaseResult* result) {
    const SearchTrial trial = result->trial.value_or(SearchTrial{});
    const bool has_value = trial.value && result->status == Status::ok && !trial.is_set_aside;
    return std::tuple(trial.search, !trial.is_fastest, has_value ? sign * *trial.value : HUGE_VAL);
  };
  std::vector<const CaseResult*> trials;
  for (const CaseResult& result : results.cases) {
    if (result.trial) trials.push_back(&result);
  }
  std::ranges::stable_sort(trials, {}, rank);

  // Each search's rows stand where its trials stood.
  Results shown{.run = results.run};
  std::set<std::size_t> listed;
  for (const CaseResult& result : results.cases) {
    if (!result.trial) shown.cases.push_back(result);
    if (!result.trial || !listed.insert(result.trial->search).second) continue;
    std::size_t room = most_rows_of_a_search;
    for (const CaseResult* one : trials) {
      if (std::get<0>(rank(one)) != result.trial->search || room == 0) continue;
      shown.cases.push_back(*one);
      --room;
    }
  }
  const std::size_t more = results.cases.size() - shown.cases.size();
  return cases_text(shown, style) +
         (more == 0 ? ""
                    : style.faint(count_of(more, "more trial") + ", which --verbose shows") + "\n");
}

// Failures are not wrapped, so that each can be found with grep.
std::string remarks_text(const std::vector<Remark>& remarks, const TerminalStyle& style,
                         bool are_failures) {
  std::string text;
  for (const Remark& remark : remarks) {
    std::string lines = printable(remark.text) + "\n";
    if (!are_failures) lines = wrapped(remark.text, style.width - 2);
    lines.pop_back();
    const char* indent = "";
    for (const std::string_view line : split(lines, '\n')) {
      const bool is_red = are_failures && *indent == 0;
      text +=
          fmt::format("{}{}\n", indent, is_red ? style.red(std::string(line)) : std::string(line));
      indent = "  ";
    }
    if (!remark.where.empty()) text += fmt::format("  {}\n", style.faint(one_line(remark.where)));
  }
  return text;
}

struct BlockText {
  const TerminalStyle& style;

  std::string operator()(const Paragraph& paragraph) const {
    if (!paragraph.is_code) return wrapped(paragraph.text, style.width, "  ");
    return indented_lines(paragraph.text);
  }
  std::string operator()(const List& list) const {
    const std::size_t digits = std::to_string(list.items.size()).size();
    std::string text;
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      text += wrapped(list.items[i], style.width,
                      list.numbered ? fmt::format("  {:>{}}. ", i + 1, digits) : "  - ");
    }
    return text;
  }
  std::string operator()(const Table& table) const { return table_text(table, "  ", style.width); }
  // A chart mostly draws figures that the tables already hold.
  std::string operator()(const Chart& chart) const {
    return style.verbosity == Verbosity::verbose ? (*this)(chart_figures(chart, style.unicode))
                                                 : "";
  }
};

std::string section_text(const Section& section, const TerminalStyle& style) {
  std::vector<std::string> blocks;
  for (const Section::Block& block : section.blocks) {
    if (std::string text = std::visit(BlockText{style}, block); !text.empty()) {
      blocks.push_back(std::move(text));
    }
  }
  return blocks.empty() ? "" : style.bold(one_line(section.heading)) + "\n" + join(blocks, "\n");
}

std::string heading_text(const Results& results, const TerminalStyle& style) {
  const RunInfo& run = results.run;
  std::string text =
      style.bold(one_line(run.plugin)) + " on " + one_line(device_with_role(run.device)) + "\n";
  const std::string fixed = readable(swept_parameters(results.cases).fixed);
  if (!fixed.empty()) text += wrapped(fixed, style.width);
  if (const std::string flags = run.compiler_flags.to_string(); !flags.empty()) {
    text += wrapped(flags, style.width, "compiled with ");
  }
  if (!run.learner_files.empty()) text += wrapped(list_of(run.learner_files), style.width, "with ");
  return text;
}

std::string verdict_text(const Results& results, const TerminalStyle& style) {
  const std::vector<CaseResult>& cases = results.cases;
  const bool failed = std::ranges::any_of(cases, has_failed);
  std::string text = (failed ? style.red(tally(cases) + ".") : style.bold(tally(cases) + "."));
  if (results.run.checked && !failed &&
      std::ranges::count(cases, Status::ok, &CaseResult::status)) {
    text += " The check found no race and no bad access.";
  }
  if (races_are_unchecked(results.run, cases)) {
    text += " Races were not checked; --check looks for them.";
  }
  text += "\n";
  for (const std::string& caveat : caveats(results)) text += style.yellow(one_line(caveat)) + "\n";
  return text;
}

}  // namespace

Extent extent_for(const TerminalStyle& style) {
  return style.verbosity == Verbosity::verbose ? Extent::complete : Extent::brief;
}

std::string terminal_text(const Results& results, const TerminalStyle& style) {
  const bool is_abridged = results.run.search && style.verbosity != Verbosity::verbose;
  const Remarks remarks = remarks_on(results, extent_for(style));
  std::vector<std::string> cases{
      is_abridged ? search_text(results, style) : cases_text(results, style),
      remarks_text(remarks.failures, style, true), remarks_text(remarks.skips, style, false)};
  std::vector<std::string> findings;
  const auto add_sections = [&](const auto& sections) {
    for (const Section::Rank rank :
         {Section::Rank::main, Section::Rank::footnote, Section::Rank::detail}) {
      if (rank == Section::Rank::detail && style.verbosity != Verbosity::verbose) continue;
      for (const Section& section : sections) {
        if (section.rank == rank) findings.push_back(section_text(section, style));
      }
    }
  };
  if (style.verbosity != Verbosity::quiet) {
    cases.push_back(remarks_text(remarks.notes, style, false));
    add_sections(results.document.sections);
  } else if (results.run.search) {
    for (const SearchOutcome& search : results.run.search->searches) {
      if (search.best) findings.push_back("The best: " + one_line(search.command) + "\n");
    }
  }
  const Explanation explanation = explain(results, extent_for(style));
  findings.push_back(explanation_text(explanation, style));
  add_sections(explanation.sections);

  // Nobody should have to read a long table to get to what it shows.
  if (results.cases.size() > most_rows_before_findings && !is_abridged) std::swap(cases, findings);
  std::vector<std::string> parts{heading_text(results, style)};
  for (const auto* group : {&cases, &findings}) {
    parts.insert(parts.end(), group->begin(), group->end());
  }
  parts.push_back(verdict_text(results, style));
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string failures_text(const Results& results, const TerminalStyle& style) {
  return remarks_text(remarks_on(results, extent_for(style)).failures, style, true);
}

}  // namespace gpuhost
