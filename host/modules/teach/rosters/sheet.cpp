#include "host/modules/teach/rosters/sheet.hpp"

#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <charconv>

namespace gpuhost::rosters {
namespace {

constexpr std::size_t most_bytes = 16 << 20;
constexpr std::size_t most_cells = 2'000'000;
constexpr std::size_t fewest_headings = 4;  // a line with fewer is a title
constexpr std::size_t nowhere = std::string_view::npos;

std::size_t count_headings(std::string_view line, char separator) {
  std::size_t count = 0;
  bool in_quotes = false;
  bool is_counted = false;
  for (const char c : line) {
    if (c == '"') {
      in_quotes = !in_quotes;
    } else if (c == separator && !in_quotes) {
      is_counted = false;
    } else if (c != ' ' && !is_counted) {
      is_counted = true;
      ++count;
    }
  }
  return count;
}

// Takes rows from the front of a file's text, and counts the lines on the way.
class RowReader {
 public:
  RowReader(Sheet& sheet, std::string_view text) : sheet_(sheet), rest_(text) {}

  bool is_done() const { return rest_.empty(); }

  // The header alone decides the separator, since names and comments are full of commas.
  bool find_header() {
    for (; !rest_.empty(); ++line_) {
      const std::string_view line = rest_.substr(0, rest_.find('\n'));
      sheet_.separator = std::ranges::max(
          {',', ';', '\t'}, {}, [line](char separator) { return count_headings(line, separator); });
      if (count_headings(line, sheet_.separator) >= fewest_headings) return true;
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    }
    return false;
  }

  Row take_row() {
    Row row{.line = line_};
    do {
      row.cells.push_back(take_cell(row));
      check_size(row, row.cells.size());
    } while (take(sheet_.separator));
    if (!rest_.empty() && !take('\n')) {
      sheet_.refuse(row, "a cell goes on after its closing quote; write a quote in a cell as \"\"");
    }
    ++line_;
    return row;
  }

  void check_size(const Row& row, std::size_t cells) const {
    if (cells <= most_cells) return;
    sheet_.refuse(row, fmt::format("a roster may have {} cells at most; export fewer assignments",
                                   format_count(most_cells)));
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  Cell take_cell(const Row& row) {
    const std::string_view start = rest_;
    skip_spaces();
    if (!take('"')) {
      const std::string_view text =
          start.substr(0, start.find_first_of(std::string{sheet_.separator, '\n'}));
      rest_ = start.substr(text.size());
      return {std::string(text)};
    }
    Cell cell{.is_quoted = true};
    while (true) {
      const std::size_t quote = rest_.find('"');
      if (quote == nowhere) sheet_.refuse(row, "a quote is never closed; is the file cut short?");
      cell.text += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!take('"')) break;
      cell.text += '"';
    }
    line_ += std::ranges::count(cell.text, '\n');
    skip_spaces();
    return cell;
  }

  Sheet& sheet_;
  std::string_view rest_;
  unsigned line_ = 1;
};

// Spreadsheets add empty cells at the end of a row, or leave them out.
std::size_t filled_width(const Row& row) {
  std::size_t width = row.cells.size();
  while (width > 0 && row.at(width - 1).empty()) --width;
  return width;
}

// csv_text would put an apostrophe before Moodle's "-" and before a negative grade, and these cells
// must return as they came.
void append_row(std::string& text, const Row& row, char separator) {
  const std::string special{separator, '"', '\n'};
  for (const Cell& cell : row.cells) {
    const bool needs_quotes = cell.is_quoted || cell.text.find_first_of(special) != nowhere;
    text += needs_quotes ? '"' + replace_all(cell.text, "\"", "\"\"") + '"' : cell.text;
    text += &cell == &row.cells.back() ? '\n' : separator;
  }
}

}  // namespace

std::string Row::at(std::size_t column) const { return std::string(trim(cells.at(column).text)); }

std::optional<std::size_t> Sheet::column(std::initializer_list<std::string_view> headings) const {
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    if (std::ranges::find(headings, header.at(i)) != headings.end()) return i;
  }
  return std::nullopt;
}

std::string Sheet::place(const Row& row) const { return fmt::format("{}:{}", path, row.line); }

void Sheet::refuse(const Row& row, const std::string& what) const {
  throw InputError(place(row) + ": " + what);
}

Sheet read_sheet(const std::string& path) {
  const std::string text = read_text_file(path, most_bytes);
  if (text.starts_with("PK\x03\x04") || contains(text, std::string_view("\0", 1))) {
    throw InputError(path + " is not text; if it is a workbook, save or export it as CSV");
  }
  Sheet sheet{.path = path};
  RowReader reader(sheet, text);
  if (!reader.find_header()) {
    throw InputError(path + " has no header with commas, semicolons or tabs between its columns; " +
                     "give the CSV file that Canvas or Moodle exports");
  }
  sheet.header = reader.take_row();
  const std::size_t width = filled_width(sheet.header);
  sheet.header.cells.resize(width);
  while (!reader.is_done()) {
    Row row = reader.take_row();
    if (filled_width(row) == 0) continue;
    if (filled_width(row) > width) {
      sheet.refuse(row, fmt::format("this row has {} cells, but the header has {}; put a cell that "
                                    "holds the separator in quotes",
                                    filled_width(row), width));
    }
    reader.check_size(row, (sheet.rows.size() + 2) * width);
    row.cells.resize(width);
    row.cells.shrink_to_fit();
    sheet.rows.push_back(std::move(row));
  }
  if (sheet.rows.empty()) sheet.refuse(sheet.header, "no learner is listed below the header");
  return sheet;
}

std::string sheet_text(const Sheet& sheet) {
  std::string text;
  append_row(text, sheet.header, sheet.separator);
  for (const Row& row : sheet.rows) append_row(text, row, sheet.separator);
  return text;
}

std::optional<double> number_in(std::string_view text) {
  if (text.find_first_not_of("-0123456789.,") != nowhere) return std::nullopt;
  const std::size_t mark = text.find_last_of(".,");
  const bool has_comma = mark != nowhere && text[mark] == ',';
  const std::string plain = replace_all(replace_all(text, has_comma ? "." : ",", ""), ",", ".");
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, failure] = std::from_chars(plain.data(), end, value);
  if (failure != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace gpuhost::rosters
