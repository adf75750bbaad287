#include "host/reports/tables.hpp"

#include "host/reports/plain_text.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuhost {
namespace {

constexpr std::size_t longest_figure = 26;  // "1,234 us to 1,240 us" is one, a sentence is not
constexpr std::size_t chart_bar_width = 24;

bool is_figure(std::string_view cell) {
  if (cell.size() > longest_figure) return false;
  for (const std::string_view sign : {"+/-", "±", "-", "+", "<", ">", "~", " "}) {
    if (cell.starts_with(sign)) cell.remove_prefix(sign.size());
  }
  return !cell.empty() && cell[0] >= '0' && cell[0] <= '9';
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
    figures.push_back(votes > 0);
  }
  return figures;
}

std::vector<std::string> aligned_lines(const Table& table) {
  Table tidy = tidied(table);
  const std::vector<bool> figures = figure_columns(tidy);
  tidy.rows.insert(tidy.rows.begin(), tidy.header);
  std::vector<std::string> lines(tidy.rows.size());
  for (std::size_t column = 0; column < figures.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : tidy.rows) width = std::max(width, display_width(row[column]));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string& cell = tidy.rows[i][column];
      const std::string padding(width - display_width(cell), ' ');
      if (column > 0) lines[i] += "  ";
      lines[i] += figures[column] ? padding + cell : cell + padding;
    }
  }
  return lines;
}

std::string table_text(const Table& table, const std::string& indent) {
  std::string text = table.caption.empty() ? "" : indent + one_line(table.caption) + "\n";
  for (std::string& line : aligned_lines(table)) {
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
