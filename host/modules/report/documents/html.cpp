#include "host/modules/report/documents/html.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/tables.hpp"
#include "host/modules/report/documents/request_layout.hpp"
#include "host/modules/report/documents/svg.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuhost {
namespace {

// A chart is drawn at two widths, since scaling the wide one to a phone would make its text tiny.
constexpr double wide_chart = 680;
constexpr double narrow_chart = 350;
constexpr std::size_t longest_unbroken_cell = 28;
constexpr std::size_t most_columns_around_prose = 4;

constexpr const char* style_sheet = R"(
html { -webkit-text-size-adjust: 100%; }
body { max-width: 48rem; margin: 0 auto; padding: 2rem 1rem 3rem; color: #1a1a1a; background: #fff;
  font: 16px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif;
  overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.2; margin: 0; }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; color: #0b4f7c; break-after: avoid; }
p, ul, ol { margin: .6rem 0; }
p, li { white-space: pre-wrap; tab-size: 4; }
ul, ol { padding-left: 1.8rem; }
.byline { color: #555; padding-bottom: .7rem; border-bottom: 1px solid #999; }
.caveat { background: #fff4d9; border-left: 4px solid #e69f00; padding: .5rem .8rem; }
.footnote { font-size: .875rem; }
.footnote h2 { font-size: 1rem; }
figure { margin: 1.2rem 0; }
figcaption { font-size: .875rem; color: #555; margin-bottom: .4rem; break-after: avoid; }
.chart { break-inside: avoid; }
.chart figcaption { font-weight: 600; color: inherit; }
svg { display: block; width: 100%; height: auto; overflow: visible; }
svg.wide { max-width: 680px; }
svg.narrow { display: none; max-width: 440px; }
.scroll { overflow-x: auto; background: linear-gradient(to left, #fff 40%, #fff0) right / 40px 100%
  no-repeat local, linear-gradient(to left, #0004, #0000) right / 14px 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums;
  border-block: 1px solid #555; }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: baseline; }
th { vertical-align: bottom; border-bottom: 1px solid #999; line-height: 1.25; }
td { white-space: nowrap; }
td.prose { white-space: normal; min-width: 14em; }
.figure { text-align: right; }
tr { break-inside: avoid; }
tbody tr:nth-child(even) { background: #1040700d; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .15rem 1rem; margin: 0; }
dt { color: #555; }
dd { margin: 0; }
h3 { font-size: 1rem; font-weight: 400; margin: 1.8rem 0 .4rem; break-after: avoid; }
h3 small { display: block; color: #555; }
code, pre { font: .8125rem/1.45 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.advice { border-left: 3px solid #d55e00; padding-left: .8rem; margin: .9rem 0; }
.advice figure { margin: .6rem 0; }
.counts { font-size: .875rem; color: #555; }
pre { margin: 0; width: max-content; min-width: 100%; border-block: 1px solid #999; }
p.code { padding: .5rem .75rem; border-left: 3px solid #999; }
pre > span { display: block; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
pre i { font-style: normal; color: #555; user-select: none; }
summary { font-size: .875rem; color: #0b4f7c; cursor: pointer; }
@media screen and (max-width: 600px) {
  body { padding-top: 1rem; }
  h1 { font-size: 1.4rem; }
  svg.wide { display: none; }
  svg.narrow { display: block; }
  th, td { padding: .2rem .4rem; }
  table { font-size: .8rem; }
  table.worded { width: 100%; }
  .worded tr { display: flex; flex-wrap: wrap; }
  .worded th { border: 0; }
  .worded .prose { order: 1; flex-basis: 100%; padding-top: 0; color: #555; }
  .worded .figure:last-child { margin-left: auto; }
}
@media print {
  html { font-size: 10pt; }
  body { max-width: none; padding: 0; font-size: 1rem; line-height: 1.35; }
  h2 { margin-top: 1.2rem; }
  svg.wide { max-width: 145mm; }
  .scroll { overflow: visible; background: none; }
  td { white-space: normal; }
  td.figure { white-space: nowrap; }
  td.prose { min-width: 0; }
  pre { width: auto; white-space: pre-wrap; }
}
)";

std::string element(const char* tag, std::string_view text, const char* css_class = "") {
  const std::string attribute = *css_class == 0 ? "" : fmt::format(" class=\"{}\"", css_class);
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, xml_escaped(text));
}

std::string caption_html(const std::string& caption) {
  return caption.empty() ? "" : element("figcaption", caption);
}

struct BlockHtml {
  std::string operator()(const Paragraph& paragraph) const {
    if (!paragraph.is_code) return element("p", paragraph.text) + "\n";
    return "<p class=\"code\">" + element("code", paragraph.text) + "</p>\n";
  }

  std::string operator()(const List& list) const {
    std::string items;
    for (const std::string& item : list.items) items += element("li", item) + "\n";
    return fmt::format("<{0}>\n{1}</{0}>\n", list.numbered ? "ol" : "ul", items);
  }

  std::string operator()(const Table& untidy) const {
    const Table table = tidied(untidy);
    const std::vector<bool> figures = figure_columns(table);
    std::vector<const char*> classes;
    bool has_prose = false;
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const auto is_long = [i](const auto& row) { return row[i].size() > longest_unbroken_cell; };
      const bool is_prose = !figures[i] && std::ranges::any_of(table.rows, is_long);
      classes.push_back(figures[i] ? "figure" : is_prose ? "prose" : "");
      has_prose = has_prose || (is_prose && i > 0);
    }
    const auto row_html = [&classes](const char* tag, const std::vector<std::string>& cells) {
      std::string html = "<tr>";
      for (std::size_t i = 0; i < cells.size(); ++i) html += element(tag, cells[i], classes[i]);
      return html + "</tr>\n";
    };
    // On a phone, a small table puts its prose on a line of its own; any other scrolls sideways.
    const bool is_worded = has_prose && classes.size() <= most_columns_around_prose;
    std::string html =
        fmt::format("<figure>{}<div class=\"scroll\"><table{}>\n<thead>{}</thead>\n<tbody>\n",
                    caption_html(table.caption), is_worded ? " class=\"worded\"" : "",
                    row_html("th", table.header));
    for (const auto& row : table.rows) html += row_html("td", row);
    return html + "</tbody></table></div></figure>\n";
  }

  std::string operator()(const Chart& chart) const {
    return "<figure class=\"chart\">" + caption_html(chart.title) + "\n" +
           chart_svg(chart, wide_chart, "wide") + chart_svg(chart, narrow_chart, "narrow") +
           "</figure>\n";
  }
};

std::string section_html(const std::string& heading, bool is_footnote, const std::string& body) {
  return fmt::format("<section{}>\n{}\n{}</section>\n", is_footnote ? " class=\"footnote\"" : "",
                     heading.empty() ? "" : element("h2", heading), body);
}

std::string section_html(const Section& section) {
  std::string body;
  for (const Section::Block& block : section.blocks) body += std::visit(BlockHtml{}, block);
  return section_html(section.heading, section.rank == Section::Rank::footnote, body);
}

std::string advice_html(const Advice& advice) {
  std::string html = "<div class=\"advice\">\n";
  if (!advice.where.empty()) {
    html += "<p>" + element("b", advice.where) + "  " + element("code", advice.source) + "</p>\n";
  }
  html += element("p", advice.cause + " " + advice.cure) + "\n";
  if (advice.picture) {
    html += "<figure>" + caption_html(advice.picture->caption) +
            request_svg(*advice.picture, wide_chart, "wide") +
            request_svg(*advice.picture, narrow_chart, "narrow") + "</figure>\n";
  }
  return html + "</div>\n";
}

std::string listing_html(const Listing& listing) {
  std::string html = "<figure>" + caption_html(listing.caption()) + "<div class=\"scroll\"><pre>";
  for (const Listing::Line& line : listing.lines) {
    html += fmt::format(R"(<span style="background:#{:06x}">{}{}</span>)", shade_of(line.share),
                        element("i", line.margin()), xml_escaped(line.text));
  }
  return html + "</pre></div></figure>\n";
}

std::string explanation_html(const Explanation& explanation) {
  if (explanation.heading.empty()) return "";
  std::string body = element("p", explanation.introduction) + "\n";
  for (const ExplainedKernel& kernel : explanation.kernels) {
    body += "<h3>" + (kernel.variant.empty() ? "" : element("small", kernel.variant)) +
            element("b", kernel.name) + xml_escaped(": " + kernel.headline) + "</h3>\n";
    for (const Advice& advice : kernel.advice) body += advice_html(advice);
    for (const std::string& remark : kernel.remarks) body += element("p", remark) + "\n";
    for (const Listing& listing : kernel.listings) body += listing_html(listing);
    if (!kernel.facts.empty()) body += element("p", kernel.facts, "counts") + "\n";
    if (kernel.lines.rows.empty()) continue;
    body += "<details><summary>The counts of each line</summary>" + BlockHtml{}(kernel.lines) +
            "</details>\n";
  }
  std::string html = section_html(explanation.heading, false, body);
  for (const Section& section : explanation.sections) html += section_html(section);
  return html;
}

}  // namespace

std::string html_text(const Article& article, const std::string& paper) {
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
      "<meta name=\"author\" content=\"{}\"/>\n{}\n"
      "<style>{}@page {{ size: {}; margin: 16mm; }}\n</style>\n</head>\n<body>\n{}\n{}\n",
      xml_escaped(one_line(article.author)), element("title", article.title), style_sheet, paper,
      element("h1", article.title), element("p", article.byline, "byline"));
  for (const std::string& caveat : article.caveats) html += element("p", caveat, "caveat") + "\n";
  for (const bool is_main : {true, false}) {
    for (const Section& section : article.sections) {
      if ((section.rank == Section::Rank::main) == is_main) html += section_html(section);
    }
    if (is_main) html += explanation_html(article.explanation);
  }
  std::string facts;
  for (const auto& [name, value] : article.facts) {
    facts += element("dt", name) + element("dd", value) + "\n";
  }
  html += section_html(Article::facts_heading, true, "<dl>\n" + facts + "</dl>\n");
  html += section_html(article.cases_heading, false, BlockHtml{}(article.cases));
  return html + "</body>\n</html>\n";
}

}  // namespace gpuhost
