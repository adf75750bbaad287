#include "host/cli/options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/modules/report/commands.hpp"
#include "host/modules/report/compare/comparison.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/destinations/destinations.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gpuhost {
namespace {

constexpr const char* compare_usage = R"(
Usage: gpuhost compare OLD NEW [options]

Matches the cases of two results files and shows each ratio of times. A regression is a slowdown
beyond both the noise and the threshold, or a case that is no longer verified; it gives exit 1.
)";

double threshold_of(const GivenOptions& given) {
  std::string typed = given.text("threshold", "5%");
  const bool has_sign = typed.ends_with('%');
  if (has_sign) typed.pop_back();
  const GivenOptions bare{{{"threshold", {std::string(trim(typed))}}}};
  const double percent = *bare.number("threshold", 0, 1e6);
  if (!has_sign && percent > 0 && percent < 1) {
    throw InputError(
        fmt::format("--threshold {0} is ambiguous; write {0}% or {1:g}%", typed, 100 * percent));
  }
  return percent / 100;
}

void keep_chosen_variants(const GivenOptions& given, Results& before, Results& after) {
  Arguments known;
  for (const Results* results : {&before, &after}) {
    for (const CaseResult& result : results->cases) {
      if (std::ranges::count(known, result.variant) == 0) known.push_back(result.variant);
    }
  }
  Arguments chosen;
  for (const std::string& list : given.all("variant")) {
    for (const std::string_view name : split(list, ',')) {
      if (std::ranges::count(known, chosen.emplace_back(trim(name))) > 0) continue;
      throw InputError("no variant '" + chosen.back() + "' in these results; they have " +
                       list_of(known));
    }
  }
  if (chosen.empty()) return;
  for (Results* results : {&before, &after}) {
    std::erase_if(results->cases,
                  [&](const CaseResult& c) { return std::ranges::count(chosen, c.variant) == 0; });
  }
}

std::string sample_of(const std::string& path, const Results& results) {
  return path +
         (results.cases.empty() ? " has no case" : " starts with " + case_name(results.cases[0]));
}

}  // namespace

int run_compare(const Arguments& arguments) {
  OptionSet options;
  options.add("Options", {{"threshold", "PERCENT", "the slowdown that is tolerated (default 5%)"},
                          {"variant", "A,B", "compare only these", true},
                          {"json", "FILE", "write the comparison; - is standard output"},
                          {"csv", "FILE", "write a row for each case"},
                          {"junit", "FILE", "write a test for each match, for CI"}});
  const std::optional<GivenOptions> given = parse_command(options, arguments, compare_usage);
  if (!given) return exit_verified;
  const Arguments& paths = given->operands;
  if (paths.size() != 2) {
    throw InputError("compare takes two results files: `gpuhost compare OLD NEW`");
  }
  const double threshold = threshold_of(*given);
  const Destinations destinations(*given, {"json", "csv", "junit"}, paths);

  Results before = read_results_file(paths[0]);
  Results after = read_results_file(paths[1]);
  keep_chosen_variants(*given, before, after);
  const RunComparison comparison = compare_results(before, after, threshold);
  if (comparison.matches.empty()) {
    throw InputError(fmt::format("no case matches in plugin, variant and parameters: {}, and {}",
                                 sample_of(paths[0], before), sample_of(paths[1], after)));
  }
  if (destinations.takes_standard_output()) {
    console::relay(regressions_text(comparison, TerminalStyle::of(STDERR_FILENO)));
  } else {
    print(comparison_text(comparison, TerminalStyle::of(STDOUT_FILENO)));
  }
  for (const std::string& warning : comparison.warnings) console::warn(warning);
  destinations.write([&](const std::string& option, const std::string&) {
    if (option == "json") return comparison_json(comparison);
    return option == "csv" ? comparison_csv(comparison) : comparison_junit(comparison);
  });
  return comparison.regressions() > 0 ? exit_failed : exit_verified;
}

}  // namespace gpuhost
