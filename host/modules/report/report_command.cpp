#include "host/cli/output_options.hpp"
#include "host/cli/run_options.hpp"
#include "host/driver/plugin.hpp"
#include "host/driver/queries.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/report/commands.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/merge/merge.hpp"
#include "host/system/console.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/report.hpp>

#include <algorithm>
#include <set>

namespace gpuhost {
namespace {

constexpr const char* report_usage = R"(
Usage: gpuhost report FILE... [options]

Shows saved results again, or writes them in another format; it needs no GPU. Several files, such
as the shards of a sweep, are merged, and the plugin works out its findings for the whole.
)";

// Only the user's options choose the code that runs: a results file gives a name, never a path.
HeldFile library_for(const std::string& name, const GivenOptions& given) {
  const Arguments folders = plugin_folders(given.all("plugin-dir"));
  if (given.has("plugin")) {
    return find_or_compile_any(locate_plugin(given.text("plugin"), "", folders));
  }
  for (const BuiltPlugin& plugin : discover_plugins(folders)) {
    if (plugin.name == name) return {plugin.portable_library()};
  }
  return {};
}

void work_out_findings(Results& results, const GivenOptions& given) {
  results.document = {};
  const std::string& name = results.run.plugin;
  if (const HeldFile library = library_for(name, given); !library.path.empty()) {
    Worker worker;
    if (given.has("plugin")) {
      const std::string chosen = describe_plugin(worker, {library.path}).name;
      if (chosen != name) {
        throw InputError("--plugin is '" + chosen + "', but these results are of '" + name + "'");
      }
    }
    return write_report(worker, library.path, results);
  }
  console::warn("no plugin '" + name +
                "' here, so the default report stands in for its findings; "
                "--plugin or --plugin-dir says where it is");
  Report(results.run, results.cases, results.document).add_overview();
  if (results.run.search) load_module<Tuner>().add_findings(results);
}

bool is_of_a_program(const ResultsFile& file) {
  const Arguments& command = file.results.run.command;
  return command.size() > 1 && command[1] == "run";
}

// " (flags -DN=8, arguments 512)"
std::string label_of(const Results& run) {
  const Parameters problem = run.cases.empty() ? Parameters{} : run.cases.front().problem;
  return " (flags " + flags_of(run.run) + ", arguments " +
         (problem.has("arguments") ? problem.text("arguments") : "none") + ")";
}

// A program has no plugin to write new findings, so each run keeps its own.
Document each_runs_findings(const std::vector<ResultsFile>& files) {
  Document document;
  std::set<std::string> headings;
  for (const ResultsFile& file : files) {
    for (Section section : file.results.document.sections) {
      // A file that was merged before has labelled its runs already.
      if (!section.heading.ends_with(')')) section.heading += label_of(file.results);
      if (headings.insert(section.heading).second) document.sections.push_back(std::move(section));
    }
  }
  return document;
}

Results load_results(const GivenOptions& given) {
  std::vector<ResultsFile> files;
  for (const std::string& path : given.operands) files.push_back({path, read_results_file(path)});

  if (Results& only = files.front().results; files.size() == 1 && only.run.shards == 1) {
    // A file that gpuhost wrote has its findings; one that a script wrote has none.
    const bool lacks_findings = only.document.sections.empty() && only.run.gpuhost_version.empty();
    if (given.has("plugin") || (lacks_findings && !only.cases.empty())) {
      work_out_findings(only, given);
    }
    return std::move(only);
  }
  const bool are_programs = std::ranges::all_of(files, is_of_a_program);
  Document kept = are_programs ? each_runs_findings(files) : Document{};
  Merged merged = merge_results(std::move(files));
  for (const std::string& warning : merged.warnings) console::warn(warning);
  merged.results.document = std::move(kept);
  if (!are_programs) work_out_findings(merged.results, given);
  if (!merged.missing.empty() && merged.results.run.partial) {
    merged.results.document.sections.push_front(
        {.heading = "Missing shards",
         .blocks = {
             Paragraph{"The findings rest on a part of the sweep: " + merged.missing + "."}}});
  }
  return std::move(merged.results);
}

}  // namespace

int run_report(const Arguments& arguments) {
  OptionSet options;
  add_output_options(options);
  options.add("Findings",
              {{"plugin", "NAME|FILE|DIR", "have this plugin work out the findings anew"},
               plugin_dir_option()});
  const std::optional<GivenOptions> given = parse_command(options, arguments, report_usage);
  if (!given) return exit_verified;
  if (given->operands.empty()) {
    throw InputError(
        "report needs a results file, which `--json FILE` writes: `gpuhost report FILE...`");
  }
  const auto outputs = load_module<Reporter>().prepare(*given, given->operands);
  const Results results = load_results(*given);
  outputs->write(results, /*only_files=*/false);
  if (std::ranges::any_of(results.cases, has_failed)) return exit_failed;
  if (std::ranges::count(results.cases, Status::ok, &CaseResult::status) == 0) {
    throw InputError("no case ran in these results");
  }
  return exit_verified;
}

}  // namespace gpuhost
