#include "host/reports/outputs.hpp"

#include "host/common/module.hpp"
#include "host/common/strings.hpp"
#include "host/reports/csv.hpp"
#include "host/reports/html.hpp"
#include "host/reports/junit.hpp"
#include "host/reports/markdown.hpp"
#include "host/reports/notes.hpp"
#include "host/reports/pdf_module.hpp"
#include "host/reports/terminal.hpp"

#include <gpuhost/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

namespace gpuhost {
namespace {

enum class ReportFormat { pdf, html, markdown };

ReportFormat report_format(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".pdf")) return ReportFormat::pdf;
  if (name.ends_with(".html") || name.ends_with(".htm")) return ReportFormat::html;
  if (name.ends_with(".md") || name.ends_with(".markdown") || name == "-") {
    return ReportFormat::markdown;
  }
  throw InputError("--report " + path + ": the extension picks the format; use .pdf, .html or .md");
}

void require_pdf_module(const std::string& path) {
  std::string cause = "it was built without Cairo and Pango";
  try {
    if (has_module("pdf")) cause = load_module<PdfModule>("pdf").why_unusable();
  } catch (const MachineError& error) {
    cause = error.what();
  }
  if (cause.empty()) return;
  throw MachineError(fmt::format(
      "this gpuhost cannot write a PDF: {}. Ask for .html or .md, or save `--json results.json` "
      "and run `gpuhost report results.json --report {}` on a machine with Cairo, Pango and fonts",
      cause, path));
}

Arguments with_notes_file(Arguments inputs, const GivenOptions& given) {
  if (given.has("notes")) inputs.push_back(given.text("notes"));
  return inputs;
}

}  // namespace

void add_output_options(OptionSet& options) {
  options.add("Output (- is standard output)",
              {{"json", "FILE", "write the results, to keep, merge or compare"},
               {"csv", "FILE", "write a row for each case"},
               {"junit", "FILE", "write a test for each case, for CI"},
               {"report", "FILE", "write a report: .pdf, .html or .md; may be repeated", true},
               {"title", "TEXT", "the report's title"},
               {"author", "TEXT", "the report's author"},
               {"notes", "FILE", "your own text; a '# Heading' replaces the section of that name"},
               {"paper", "SIZE", "letter (the default) or a4"}});
}

// The results go first, since all the rest can be made from them again.
Outputs::Outputs(const GivenOptions& given, const Arguments& inputs)
    : destinations_(given, {"json", "csv", "junit", "report"}, with_notes_file(inputs, given)),
      authorship_{given.text("title"), given.text("author"),
                  given.has("notes") ? read_notes(given.text("notes")) : ""},
      paper_(given.text("paper") == "A4" ? "a4" : given.choice("paper", {"letter", "a4"})) {
  for (const std::string& path : given.all("report")) {
    if (report_format(path) == ReportFormat::pdf) require_pdf_module(path);
  }
  for (const char* option : {"title", "author", "notes", "paper"}) {
    if (given.has(option) && !given.has("report")) {
      console::warn(fmt::format("--{} has no effect without --report", option));
    }
  }
}

void Outputs::write(const Results& results) const {
  // The files come first, so that they do not wait for a pager, and their warnings last.
  std::vector<std::string> warnings = near_miss_headings(results.document, authorship_.notes);
  std::exception_ptr failure;
  try {
    destinations_.write([&](const std::string& option, const std::string& path) {
      if (option == "json") return to_json_text(results);
      if (option == "csv") return csv_table(results);
      return option == "junit" ? junit_text(results) : report_text(results, path, warnings);
    });
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (takes_standard_output()) {
    console::relay(failures_text(results, TerminalStyle::of(STDERR_FILENO)));
  } else {
    print(terminal_text(results, TerminalStyle::of(STDOUT_FILENO)));
  }
  for (const std::string& warning : warnings) console::warn(warning);
  if (failure) std::rethrow_exception(failure);
}

std::string Outputs::report_text(const Results& results, const std::string& path,
                                 std::vector<std::string>& warnings) const {
  const ReportFormat format = report_format(path);
  if (format != ReportFormat::pdf) {
    const Article article = compose_article(results, authorship_, Extent::complete);
    return format == ReportFormat::html ? html_text(article, paper_) : markdown_text(article);
  }
  const auto render = [&](const Authorship& authorship) {
    const Article article = compose_article(results, authorship, Extent::brief);
    return load_module<PdfModule>("pdf").render(article, paper_ == "a4" ? a4_paper : letter_paper);
  };
  Pdf pdf = render(authorship_);
  if (!pdf.error.empty()) throw MachineError("cannot draw " + path + ": " + pdf.error);
  if (pdf.lacks_glyphs) {
    warnings.push_back(path +
                       " shows boxes for characters that no font here has; install one for "
                       "that script, such as fonts-noto-core or fonts-noto-cjk");
  }
  if (pdf.pages > 1 && !authorship_.notes.empty() &&
      render({authorship_.title, authorship_.author}).pages < pdf.pages) {
    warnings.push_back(fmt::format(
        "the notes overflow the page, so {} has {} pages; nothing was cut", path, pdf.pages));
  }
  return std::move(pdf.bytes);
}

}  // namespace gpuhost
