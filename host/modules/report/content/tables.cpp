#include "host/modules/report/content/tables.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuhost {
namespace {

constexpr std::size_t longest_figure = 26;  // "1,234 us to 1,240 us" is one, a sentence is not
constexpr std::size_t chart_bar_width = 24;
constexpr std::size_t narrowest_wrapped_text = 24;

bool is_figure(std::string_view cell) {
  if (cell.size() > longest_figure) return false;
  for (const std::string_view sign : {"+/-", "±", "-", "+", "<", ">", "~", " "}) {
    if (cell.starts_with(sign)) cell.remove_prefix(sign.size());
  }
  return !cell.empty() && is_digit(cell[0]);
}

using Row = std::vector<std::string>;

std::size_t longest_word(std::string_view text) {
  std::size_t longest = 0;
  for (const std::string_view word : split(text, ' ')) {
    longest = std::max(longest, display_width(word));
  }
  return longest;
}

std::size_t width_in_two_lines(std::string_view text) {
  const std::size_t whole = display_width(text);
  std::size_t least = whole;
  std::size_t before = 0;
  for (const std::string_view word : split(text, ' ')) {
    before += display_width(word);
    if (before < whole) least = std::min(least, std::max(before, whole - before - 1));
    ++before;
  }
  return least;
}

// Headers give way first, and then the columns of text, each time the one with the most to give.
std::vector<std::size_t> text_widths(const Table& table, const std::vector<bool>& figures,
                                     std::size_t limit) {
  std::vector<std::size_t> widths;
  std::vector<std::size_t> bodies;
  std::vector<std::size_t> words;
  std::size_t total = 0;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    std::size_t body = width_in_two_lines(table.header[i]);
    std::size_t word = std::max(body, narrowest_wrapped_text);
    for (const Row& row : table.rows) {
      body = std::max(body, display_width(row[i]));
      if (limit > 0) word = std::max(word, longest_word(row[i]));
    }
    widths.push_back(std::max(body, display_width(table.header[i])));
    bodies.push_back(body);
    words.push_back(figures[i] ? body : std::min(word, body));
    total += widths.back() + (i > 0 ? 2 : 0);
  }
  for (const std::vector<std::size_t>* least : {&bodies, &words}) {
    for (; limit > 0 && total > limit; --total) {
      std::size_t giver = 0;
      for (std::size_t i = 0; i < widths.size(); ++i) {
        if (widths[i] - (*least)[i] > widths[giver] - (*least)[giver]) giver = i;
      }
      if (widths[giver] == (*least)[giver]) break;
      --widths[giver];
    }
  }
  return widths;
}

Row cell_lines(const std::string& cell, std::size_t width) {
  if (display_width(cell) <= width) return {cell};
  const std::string text = wrapped(cell, width);
  Row lines;
  for (const std::string_view line : split(trim(text), '\n')) lines.emplace_back(trim(line));
  return lines;
}

}  // namespace

Table tidied(Table table) {
  std::size_t columns = table.header.size();
  for (const auto& row : table.rows) columns = std::max(columns, row.size());
  const auto tidy = [columns](std::vector<std::string>& row) {
    row.resize(columns);
    for (std::string& cell : row) cell = one_line(cell);
  };
  tidy(table.header);
  std::ranges::for_each(table.rows, tidy);
  return table;
}

void drop_empty_columns(Table& table) {
  for (auto column = std::ssize(table.header) - 1; column >= 0; --column) {
    const auto is_empty = [column](const auto& row) { return row[column].empty(); };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    table.header.erase(table.header.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
}

std::vector<bool> figure_columns(const Table& table) {
  std::vector<bool> figures;
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    int votes = 0;
    for (const auto& row : table.rows) {
      const std::string& cell = row[column];
      if (!cell.empty() && cell != "-") votes += is_figure(cell) ? 2 : -1;
    }
    figures.push_back(votes > 0 || (votes == 0 && column > 0 && !table.rows.empty() &&
                                    table.rows[0][column] == "-"));
  }
  return figures;
}

std::vector<std::string> aligned_lines(const Table& table, std::size_t width) {
  const Table tidy = tidied(table);
  const std::vector<bool> figures = figure_columns(tidy);
  const std::vector<std::size_t> widths = text_widths(tidy, figures, width);
  std::vector<std::string> lines;
  const auto add = [&](const Row& row, bool is_header) {
    std::vector<Row> cells;
    std::size_t height = 1;
    for (std::size_t i = 0; i < row.size(); ++i) {
      height = std::max(height, cells.emplace_back(cell_lines(row[i], widths[i])).size());
    }
    const std::size_t top = lines.size();
    lines.resize(top + height);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i].insert(is_header ? cells[i].begin() : cells[i].end(), height - cells[i].size(), "");
      for (std::size_t j = 0; j < height; ++j) {
        const std::string& part = cells[i][j];
        const std::string padding(widths[i] - std::min(widths[i], display_width(part)), ' ');
        lines[top + j].append(i > 0 ? 2 : 0, ' ') += figures[i] ? padding + part : part + padding;
      }
    }
  };
  add(tidy.header, true);
  for (const Row& row : tidy.rows) add(row, false);
  return lines;
}

std::string table_text(const Table& table, const std::string& indent, std::size_t width) {
  std::string text =
      table.caption.empty() ? "" : wrapped(table.caption, width > 0 ? width : SIZE_MAX, indent);
  for (std::string& line : aligned_lines(table, width - std::min(width, indent.size()))) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += indent + line + "\n";
  }
  return text;
}

std::string format_on_axis(double value, const Axis& axis) {
  if (!std::isfinite(value)) return fmt::format("{}", value);
  if (value < 0) return fmt::format("-{}", format_on_axis(-value, axis));
  if (axis.unit == "s") return format_seconds(value);
  if (axis.unit == "B/s") return format_rate(value);
  if (axis.unit == "FLOP/s") return format_flop_rate(value);
  const bool is_count = value == std::floor(value) && value < 1e18;
  const std::string figure =
      is_count ? format_count(static_cast<std::uint64_t>(value)) : format_figure(value);
  return axis.unit.empty() ? figure : figure + " " + axis.unit;
}

Table chart_figures(const Chart& chart, bool unicode) {
  const bool is_single = chart.series.size() == 1;
  Table table{chart.title, {chart.x.label}};
  std::map<double, std::vector<std::string>> rows;
  for (const Series& series : chart.series) {
    table.header.push_back(is_single ? chart.y.label : series.name);
    double largest = 0;
    for (const Point& point : series.points) largest = std::max(largest, point.y);
    for (const Point& point : series.points) {
      if (!std::isfinite(point.x)) continue;
      std::vector<std::string>& row = rows[point.x];
      row.resize(table.header.size());
      row.back() = format_on_axis(point.y, chart.y);
      if (is_single) row.push_back(text_bar(point.y / largest, chart_bar_width, unicode));
    }
  }
  for (auto& [x, row] : rows) {
    const bool is_category = x >= 0 && x < static_cast<double>(chart.categories.size());
    row[0] =
        is_category ? chart.categories[static_cast<std::size_t>(x)] : format_on_axis(x, chart.x);
    table.rows.push_back(std::move(row));
  }
  std::vector<std::string> remarks;
  if (!is_single && !chart.y.label.empty()) remarks.push_back(chart.y.label);
  for (const Level& level : chart.levels) {
    remarks.push_back(level.name + ": " + format_on_axis(level.y, chart.y));
  }
  if (!remarks.empty()) table.caption += " (" + join(remarks, "; ") + ")";
  return tidied(std::move(table));
}

}  // namespace gpuhost
