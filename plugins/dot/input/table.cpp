#include "table.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <span>

#include "numbers.hpp"

namespace dot {
namespace {

using Lines = std::span<const Cell>;
using Row = std::vector<std::string_view>;

constexpr std::string_view spaces = " \t\v\f";
constexpr std::string_view padding = " \t\v\f,;\"";
constexpr char no_separator = '\n';

// Spreadsheets save a blank row as a line of separators.
Cells filled_lines(std::string_view text) {
  Cells lines;
  unsigned number = 0;
  for (const std::string_view line : gpuhost::split(text, '\n')) {
    ++number;
    if (line.find_first_not_of(padding) != std::string_view::npos) lines.push_back({line, number});
  }
  return lines;
}

Row pieces_between(std::string_view text, std::string_view separators) {
  Row pieces;
  std::size_t start = text.find_first_not_of(separators);
  while (start != std::string_view::npos) {
    const std::size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string_view unquoted(std::string_view cell) {
  cell = gpuhost::trim(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  return gpuhost::trim(cell.substr(1, cell.size() - 2));
}

// A run of spaces separates once. Any other separator may have empty cells beside it.
Row split_row(std::string_view line, char separator) {
  Row row;
  bool in_quotes = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') in_quotes = !in_quotes;
    if (i < line.size() && (in_quotes || line[i] != separator)) continue;
    if (separator != ' ' || i > start) row.push_back(unquoted(line.substr(start, i - start)));
    start = i + 1;
  }
  return row;
}

// A title or a header has at least as many words as numbers. A mistyped number or a NaN is not a
// word, so a bad first value is reported and not passed over.
bool is_heading(const Cell& line) {
  const Row pieces = pieces_between(line.text, padding);
  const auto words = std::ranges::count_if(pieces, is_word);
  return words > 0 && words >= std::ranges::count_if(pieces, is_numeral);
}

bool is_comment(const Cell& line) {
  const std::string_view first = pieces_between(line.text, padding).front();
  return first.starts_with('#') && is_word(first);
}

char separator_of(Lines lines) {
  const auto splits = [lines](char separator, bool is_trimmed) {
    return std::ranges::any_of(lines, [=](const Cell& line) {
      const std::string_view text = is_trimmed ? gpuhost::trim(line.text) : line.text;
      return text.find(separator) != std::string_view::npos &&
             split_row(text, separator).size() > 1;
    });
  };
  if (splits(';', false)) return ';';
  if (splits('\t', true)) return '\t';
  if (splits(',', false)) return ',';
  return splits(' ', true) ? ' ' : no_separator;
}

// A column with decimal commas is saved with no separator at all, and then "1,5" could as well be a
// row of two. A table shows itself by its header. A column does so by a header of one cell, or by a
// line that no table would have.
bool is_column_with_commas(Lines headings, Lines lines, const std::string& path) {
  const auto is_one_number = [](const Cell& line) {
    return fits_decimal_comma(gpuhost::trim(line.text));
  };
  if (lines.size() < 2 || !std::ranges::all_of(lines, is_one_number)) return false;
  if (!headings.empty()) return split_row(headings.back().text, ',').size() == 1;

  const auto fits_no_table = [](const Cell& line) {
    const Row row = split_row(line.text, ',');
    return row.size() == 1 || row[0] == "-0" ||
           (row[1].size() > 1 && row[1][0] == '0' && is_digit(row[1][1]));
  };
  if (std::ranges::any_of(lines, fits_no_table)) return true;
  refuse(path, lines[0].line,
         fmt::format("{} is ambiguous: two columns, or one number with a decimal comma? Keep one "
                     "column, and put a header such as 'a' above it or use decimal points",
                     quoted(lines[0].text)));
}

// The row without the empty cells at its ends, which only say where on the sheet it stood.
Row filled_part(Row row) {
  while (!row.empty() && row.back().empty()) row.pop_back();
  row.erase(row.begin(), std::ranges::find_if_not(row, &std::string_view::empty));
  return row;
}

Cells cells_of_row(const Cell& line, char separator, const std::string& path) {
  Row row = filled_part(split_row(line.text, separator));
  if (row.size() > 1 && is_word(row.front())) row.erase(row.begin());  // its label

  Cells cells;
  for (const std::string_view text : row) {
    if (text.empty()) {
      refuse(path, line.line, fmt::format("number {} of the row is missing", cells.size() + 1));
    }
    cells.push_back({text, line.line});
  }
  return cells;
}

// An empty cell at the end of a row is a missing number if the header names it.
void require_named_cells(const Cell& header, const Cell& line, char separator,
                         const std::string& path) {
  const Row names = split_row(header.text, separator);
  const Row row = split_row(line.text, separator);
  if (names.size() != row.size() || filled_part(names).size() < 2) return;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].empty() && !names[i].empty()) {
      refuse(path, line.line, fmt::format("the number under {} is missing", quoted(names[i])));
    }
  }
}

Cells cells_of_column(Lines lines, char separator, const std::string& path) {
  Cells cells;
  cells.reserve(lines.size());
  for (const Cell& line : lines) {
    const Row row = filled_part(split_row(line.text, separator));
    if (row.size() > 1) {
      refuse(path, line.line,
             fmt::format("the table is ambiguous: it has {} rows, and {} cells in this one. Keep "
                         "only the row or the column that holds the vector",
                         gpuhost::format_count(lines.size()), gpuhost::format_count(row.size())));
    }
    if (!row.empty()) cells.push_back({row[0], line.line});
  }
  return cells;
}

}  // namespace

TableVector vector_in(std::string_view text, const std::string& path) {
  Cells lines = filled_lines(text);
  std::erase_if(lines, [](const Cell& line) {
    return line.text.find('#') != std::string_view::npos && is_comment(line);
  });
  const auto first = std::ranges::find_if_not(lines, is_heading);
  const Lines headings(lines.begin(), first);
  const Lines data(first, lines.end());
  if (data.empty() && !lines.empty()) {
    refuse(path, lines.back().line,
           fmt::format("expected one row or one column of numbers, but found {}",
                       quoted(lines.back().text)));
  }

  TableVector table;
  char separator = separator_of(data);
  table.prefers_decimal_comma = separator == ';';
  if (separator == ',' && is_column_with_commas(headings, data, path)) {
    separator = no_separator;
    table.remark = path + " is read as one column of numbers, with the commas inside them";
  }
  if (!headings.empty()) {
    table.last_heading = headings.back();
    if (data.size() == 1) require_named_cells(headings.back(), data[0], separator, path);
  }
  table.cells = data.size() == 1 ? cells_of_row(data[0], separator, path)
                                 : cells_of_column(data, separator, path);
  return table;
}

Cells words_of(std::string_view text) {
  Cells words;
  for (const Cell& line : filled_lines(text)) {
    for (const std::string_view word : pieces_between(line.text, spaces)) {
      words.push_back({word, line.line});
    }
  }
  return words;
}

}  // namespace dot
