#include "host/modules/report/documents/report_file.hpp"

#include "host/modules/report/documents/html.hpp"
#include "host/modules/report/documents/markdown.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>

namespace gpuhost {
namespace {

enum class Format { html, markdown, pdf };

Format format_of_report(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".pdf")) return Format::pdf;
  if (name.ends_with(".html") || name.ends_with(".htm")) return Format::html;
  if (name.ends_with(".md") || name.ends_with(".markdown") || name == "-") return Format::markdown;
  throw InputError("--report " + path + ": the extension picks the format; use .pdf, .html or .md");
}

std::string why_no_pdf() {
  if (!has_module(PdfRenderer::module_name)) return "it was built without Cairo and Pango";
  try {
    return load_module<PdfRenderer>().why_unusable();
  } catch (const MachineError& error) {
    return error.what();
  }
}

}  // namespace

void require_report_format(const std::string& path) {
  const std::string cause = is_pdf(path) ? why_no_pdf() : "";
  if (cause.empty()) return;
  throw MachineError(fmt::format(
      "this gpuhost cannot write a PDF: {}. Ask for .html or .md, or save `--json results.json` "
      "and run `gpuhost report results.json --report {}` on a machine with Cairo, Pango and fonts "
      "(with apt: libpangocairo-1.0-0 fonts-dejavu-core)",
      cause, path));
}

bool is_pdf(const std::string& path) { return format_of_report(path) == Format::pdf; }

Pdf render_pdf(const Article& article, const std::string& path, const std::string& paper) {
  Pdf pdf = load_module<PdfRenderer>().render(article, paper == "a4" ? a4_paper : letter_paper);
  if (!pdf.error.empty()) throw MachineError("cannot draw " + path + ": " + pdf.error);
  return pdf;
}

std::string render_report(const Article& article, const std::string& path,
                          const std::string& paper) {
  if (is_pdf(path)) return render_pdf(article, path, paper).bytes;
  return format_of_report(path) == Format::html ? html_text(article, paper)
                                                : markdown_text(article);
}

}  // namespace gpuhost
