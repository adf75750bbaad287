#include "vector_file.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "npy_file.hpp"
#include "numbers.hpp"
#include "table.hpp"

namespace dot {
namespace {

constexpr std::size_t text_limit = std::size_t{1} << 30;
constexpr std::size_t npy_limit = std::size_t{16} << 30;

struct VectorFile {
  std::string path;
  std::vector<float> values;
  std::vector<unsigned> lines;  // of each value; none for a binary file
  std::string passed_over;      // the likeliest place of a number that is thought missing
};

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         std::ranges::equal(path.substr(path.size() - extension.size()), extension,
                            [](unsigned char c, char lower) { return std::tolower(c) == lower; });
}

// libwb's form: the count, then that many numbers, laid out in any way.
Cells raw_cells(std::string_view text, const std::string& path) {
  Cells cells = words_of(text);
  if (cells.empty()) return cells;

  const Cell first = cells.front();
  cells.erase(cells.begin());
  std::size_t count = 0;
  const char* end = first.text.data() + first.text.size();
  if (std::from_chars(first.text.data(), end, count).ptr != end) {
    refuse(path, first.line,
           fmt::format("a .raw file starts with its count, not with {}; name a plain list .txt",
                       quoted(first.text)));
  }
  if (count != cells.size()) {
    refuse(path, count < cells.size() ? cells[count].line : first.line,
           fmt::format("the count says {}, but {} follow; only a .raw file starts with a count",
                       first.text, gpuhost::count_of(cells.size(), "number")));
  }
  return cells;
}

VectorFile read_text_vector(const std::string& path, std::vector<std::string>& remarks) {
  const std::string text = gpuhost::read_text_file(path, text_limit);
  if (text.find('\0') != std::string::npos) {
    throw gpuhost::InputError(path + " is not text; save it as CSV, or from NumPy as .npy");
  }

  const TableVector table =
      has_extension(path, ".raw") ? TableVector{raw_cells(text, path)} : vector_in(text, path);
  if (!table.remark.empty()) remarks.push_back(table.remark);
  VectorFile file{path, parse_numbers(table.cells, table.prefers_decimal_comma, path), {}};
  if (const Cell& heading = table.last_heading; !heading.text.empty()) {
    file.passed_over = fmt::format(" ({} on line {} of that file is taken as a header)",
                                   quoted(heading.text), heading.line);
  }
  file.lines.reserve(table.cells.size());
  for (const Cell& cell : table.cells) file.lines.push_back(cell.line);
  return file;
}

VectorFile read_vector(const std::string& path, std::vector<std::string>& remarks) {
  VectorFile file = has_extension(path, ".npy")
                        ? VectorFile{path, parse_npy(gpuhost::read_file(path, npy_limit), path), {}}
                        : read_text_vector(path, remarks);
  if (file.values.empty()) throw gpuhost::InputError(path + " holds no numbers");
  return file;
}

[[noreturn]] void refuse_lengths(const VectorFile& longer, const VectorFile& shorter) {
  const std::size_t paired = shorter.values.size();
  const std::string what = fmt::format(
      "the lengths differ: this file has {} and {} has {}, so number {} has no partner{}",
      gpuhost::count_of(longer.values.size(), "number"), shorter.path,
      gpuhost::format_count(paired), gpuhost::format_count(paired + 1), shorter.passed_over);
  if (longer.lines.empty()) throw gpuhost::InputError(longer.path + ": " + what);
  refuse(longer.path, longer.lines[paired], what);
}

}  // namespace

VectorPair read_vector_pair(const std::string& path_a, const std::string& path_b) {
  std::vector<std::string> remarks;
  VectorFile a = read_vector(path_a, remarks);
  VectorFile b = read_vector(path_b, remarks);
  if (a.values.size() > b.values.size()) refuse_lengths(a, b);
  if (b.values.size() > a.values.size()) refuse_lengths(b, a);
  return {std::move(a.values), std::move(b.values), std::move(remarks)};
}

}  // namespace dot
