// A CSV file as rows of text, which is written out again with only some cells changed. The reader
// of arrays cannot serve here, since it trims cells and knows none that spans several lines.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuhost::rosters {

struct Cell {
  std::string text;
  bool is_quoted = false;
};

struct Row {
  unsigned line = 0;  // of the file, on which the row starts
  std::vector<Cell> cells;

  std::string at(std::size_t column) const;  // without the spaces around it
};

struct Sheet {
  std::string path;
  char separator = ',';
  Row header;
  std::vector<Row> rows;  // each as wide as the header, and none blank

  // The first column that has one of these headings.
  std::optional<std::size_t> column(std::initializer_list<std::string_view> headings) const;

  std::string place(const Row& row) const;                                  // "grades.csv:7"
  [[noreturn]] void refuse(const Row& row, const std::string& what) const;  // an InputError
};

// Titles above the header and blank rows are left out, since they would spoil an import.
Sheet read_sheet(const std::string& path);
std::string sheet_text(const Sheet& sheet);

// Reads 7.5, 7,5, 1,000.50 and 1.000,50. The last point or comma is the decimal mark.
std::optional<double> number_in(std::string_view text);

}  // namespace gpuhost::rosters
