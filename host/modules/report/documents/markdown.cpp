#include "host/modules/report/documents/markdown.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/content/tables.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <cctype>

namespace gpuhost {
namespace {

bool is_word_character(std::string_view text, std::size_t i) {
  return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
}

// Within a line. Entities work in more renderers than a backslash before < or &.
std::string markdown_span(std::string_view raw) {
  const std::string text = one_line(raw);
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_inside_word = is_word_character(text, i - 1) && is_word_character(text, i + 1);
    if (c == '<' || c == '>' || c == '&') {
      escaped += xml_escaped({&c, 1});
      continue;
    }
    if (std::string_view("\\`*[]|~$#").find(c) != std::string_view::npos ||
        (c == '_' && !is_inside_word)) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

// At the start of a line, "- ", "1. ", "===" and spaces are markup too.
std::string markdown_line(std::string_view raw) {
  std::string line = markdown_span(trim(raw));
  const std::size_t digits = line.find_first_not_of("0123456789");
  const bool is_numbered = digits > 0 && digits < line.size() &&
                           (line[digits] == '.' || line[digits] == ')') &&
                           !is_word_character(line, digits + 1);
  if (is_numbered) line.insert(digits, "\\");
  if (line.find_first_of("-+=:") == 0) line.insert(0, "\\");
  for (std::size_t i = 0; i < raw.size() && (raw[i] == ' ' || raw[i] == '\t'); ++i) {
    line.insert(0, "&nbsp;");
  }
  return line;
}

std::string markdown_lines(std::string_view text, std::size_t indent = 0) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(markdown_line(line));
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return join(lines, "\\\n" + std::string(indent, ' ')) + "\n";
}

// Indented code would become prose after a list. No fence within the text can close this one.
std::string fenced(std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fence + "\n" + printable(text) + "\n" + fence + "\n";
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += " " + markdown_span(cell) + " |";
  return row + "\n";
}

struct BlockMarkdown {
  std::string operator()(const Paragraph& paragraph) const {
    return paragraph.is_code ? fenced(paragraph.text) : markdown_lines(paragraph.text);
  }

  std::string operator()(const List& list) const {
    std::string text;
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      const std::string mark = list.numbered ? fmt::format("{}. ", i + 1) : "- ";
      text += mark + markdown_lines(list.items[i], mark.size());
    }
    return text;
  }

  std::string operator()(const Table& untidy) const {
    const Table table = tidied(untidy);
    std::string text = table.caption.empty() ? "" : markdown_lines(table.caption) + "\n";
    if (table.header.empty()) return text;
    text += markdown_row(table.header) + "|";
    for (const bool is_figure : figure_columns(table)) text += is_figure ? "--:|" : "---|";
    text += "\n";
    for (const auto& row : table.rows) text += markdown_row(row);
    return text;
  }

  std::string operator()(const Chart& chart) const { return (*this)(chart_figures(chart, true)); }
};

// Four spaces make code of a line, whatever it holds.
std::string listing_markdown(const Listing& listing) {
  std::string text = markdown_lines(listing.caption() + ":") + "\n";
  for (const Listing::Line& line : listing.lines) {
    text += "    " + line.margin() + one_line(line.text) + "\n";
  }
  return text;
}

void add_kernel(const ExplainedKernel& kernel, std::vector<std::string>& parts) {
  parts.push_back(
      "### " +
      markdown_span(kernel.name + (kernel.variant.empty() ? "" : ", in " + kernel.variant)) + "\n");
  parts.push_back(markdown_lines(kernel.headline));
  for (const Advice& advice : kernel.advice) {
    parts.push_back(
        markdown_lines((advice.where.empty() ? "" : advice.where + "  " + advice.source + "\n") +
                       advice.cause + " " + advice.cure));
  }
  for (const std::string& remark : kernel.remarks) parts.push_back(markdown_lines(remark));
  for (const Listing& listing : kernel.listings) parts.push_back(listing_markdown(listing));
  if (!kernel.facts.empty()) parts.push_back(markdown_lines(kernel.facts));
  if (!kernel.lines.rows.empty()) parts.push_back(BlockMarkdown{}(kernel.lines));
}

}  // namespace

std::string markdown_text(const Article& article) {
  std::vector<std::string> parts{"# " + markdown_span(article.title) + "\n",
                                 markdown_lines(article.byline)};
  for (const std::string& caveat : article.caveats) {
    parts.push_back("> **" + markdown_span(caveat) + "**\n");
  }
  const auto add = [&parts](const Section& section) {
    if (!section.heading.empty()) parts.push_back("## " + markdown_span(section.heading) + "\n");
    for (const Section::Block& block : section.blocks) {
      parts.push_back(std::visit(BlockMarkdown{}, block));
    }
  };
  for (const Section& section : article.sections) {
    if (section.rank == Section::Rank::main) add(section);
  }
  if (const Explanation& explanation = article.explanation; !explanation.heading.empty()) {
    add({.heading = explanation.heading, .blocks = {Paragraph{explanation.introduction}}});
    for (const ExplainedKernel& kernel : explanation.kernels) add_kernel(kernel, parts);
    for (const Section& section : explanation.sections) add(section);
  }
  for (const Section& section : article.sections) {
    if (section.rank != Section::Rank::main) add(section);
  }

  List facts;
  for (const auto& [name, value] : article.facts) facts.items.push_back(name + ": " + value);
  add({.heading = Article::facts_heading, .blocks = {facts}});
  add({.heading = article.cases_heading, .blocks = {article.cases}});
  return join(parts, "\n");
}

}  // namespace gpuhost
