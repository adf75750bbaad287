// Picks the renderer for each format.
#include "host/cli/standard_output.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/modules/report/commands.hpp"
#include "host/modules/report/content/cases.hpp"
#include "host/modules/report/destinations/plugin_files.hpp"
#include "host/modules/report/documents/notes.hpp"
#include "host/modules/report/documents/report_file.hpp"
#include "host/modules/report/files/csv.hpp"
#include "host/modules/report/files/junit.hpp"
#include "host/modules/report/terminal/terminal.hpp"
#include "host/system/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gpuhost {
namespace {

std::string pdf_bytes(const Results& results, const ReportSettings& settings,
                      const std::string& path, std::vector<std::string>& warnings) {
  const auto render = [&](const ReportSettings& with) {
    return render_pdf(compose_article(results, with, Extent::brief), path, settings.paper);
  };
  Pdf pdf = render(settings);

  if (pdf.lacks_glyphs) {
    warnings.push_back(path +
                       " shows boxes for characters that no font here has; install one for "
                       "that script, such as fonts-noto-core or fonts-noto-cjk");
  }
  if (pdf.pages > 1 && !settings.notes.empty() &&
      render({settings.title, settings.author}).pages < pdf.pages) {
    warnings.push_back(fmt::format(
        "the notes overflow the page, so {} has {} pages; nothing was cut", path, pdf.pages));
  }
  return std::move(pdf.bytes);
}

std::string report_bytes(const Results& results, const ReportSettings& settings,
                         const std::string& path, std::vector<std::string>& warnings) {
  for (std::string& warning : near_miss_headings(results.document, settings.notes)) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
  }
  if (is_pdf(path)) return pdf_bytes(results, settings, path, warnings);
  return render_report(compose_article(results, settings, Extent::complete), path, settings.paper);
}

std::string json_text(const Results& results) {
  if (!results.run.checked) return to_json_text(results);  // a large sweep is costly to copy
  Results with_gaps = results;
  with_gaps.run.not_checked = not_checked(results);
  return to_json_text(with_gaps);
}

ReportSettings read_settings(const GivenOptions& given) {
  for (const char* option : {"title", "author", "notes", "paper"}) {
    if (given.has(option) && !given.has("report")) {
      console::warn(fmt::format("--{} has no effect without --report", option));
    }
  }
  ReportSettings settings{
      .title = given.text("title"),
      .author = given.text("author"),
      .paper = given.text("paper") == "A4" ? "a4" : given.choice("paper", {"letter", "a4"})};
  if (given.has("notes")) settings.notes = read_notes(given.text("notes"));
  for (const std::string& path : given.all("report")) require_report_format(path);
  return settings;
}

class ReportOutputs final : public Outputs {
 public:
  // The results go first, since all the rest can be made from them again.
  ReportOutputs(const GivenOptions& given, Arguments inputs)
      : destinations_(given, {"json", "csv", "junit", "report"}, std::move(inputs)),
        settings_(read_settings(given)),
        hides_answers_(given.has("no-answers")) {
    // A search may write its results back to the file that it goes on from, but nothing else may.
    if (given.has("resume") && !is_same_file(given.text("resume"), given.text("json"))) {
      destinations_.keep_clear_of("resume", given.text("resume"));
    }
  }

  bool admit_plugin_files(const PluginFacts& facts,
                          const std::vector<PlannedCase>& cases) override {
    return reconcile_plugin_files(facts, cases, destinations_);
  }

  bool takes_standard_output() const override { return destinations_.takes_standard_output(); }

  void write(const Results& results, bool only_files) const override {
    if (!hides_answers_) return write_as_they_are(results, only_files);
    Results asking = results;
    leave_answers_out(asking.document);
    write_as_they_are(asking, only_files);
  }

 private:
  // The files come first, so that they do not wait for a pager, and their warnings last.
  void write_as_they_are(const Results& results, bool only_files) const {
    std::vector<std::string> warnings;
    std::exception_ptr failure;
    try {
      destinations_.write([&](const std::string& option, const std::string& path) {
        if (option == "json") return json_text(results);
        if (option == "csv") return csv_table(results);
        if (option == "junit") return junit_text(results);
        return report_bytes(results, settings_, path, warnings);
      });
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (!only_files && destinations_.takes_standard_output()) {
      console::relay(failures_text(results, TerminalStyle::of(STDERR_FILENO)));
    } else if (!only_files) {
      print(terminal_text(results, TerminalStyle::of(STDOUT_FILENO)));
    }
    for (const std::string& warning : warnings) console::warn(warning);
    if (failure) std::rethrow_exception(failure);
  }

  Destinations destinations_;
  ReportSettings settings_;
  bool hides_answers_;
};

class ReportModule final : public Reporter {
 public:
  std::vector<Command> commands() const override {
    return {{"report", "FILE...", "merge saved results, and write reports from them", run_report},
            {"compare", "OLD NEW", "find regressions between two results files", run_compare}};
  }

  std::unique_ptr<Outputs> prepare(const GivenOptions& given, Arguments inputs) const override {
    for (const char* option : {"notes", "gpu"}) {
      if (given.has(option)) inputs.push_back(given.text(option));
    }
    return std::make_unique<ReportOutputs>(given, std::move(inputs));
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::ReportModule)
