#include "host/modules/teach/starters/solution_marks.hpp"

#include "host/system/strings.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::string_view gap_mark = "// YOUR CODE HERE";

// The letters and digits of a comment in capitals, if it stands on this line.
std::string letters_of_comment(std::string_view line) {
  std::string letters;
  for (const char letter : line.substr(std::min({line.find("//"), line.find("/*"), line.size()}))) {
    if (is_letter(letter) || is_digit(letter)) letters += to_upper(letter);
  }
  return letters;
}

bool is_only_a_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with("/*")) return line.size() >= 4 && line.find("*/", 2) == line.size() - 2;
  return line.starts_with("//");
}

// A mark that is missed would hand out the solution. So its case and spacing are free, nbgrader's
// ### may stand before it, and a label such as "(part 2)" after it.
bool is_mark(std::string_view line, std::string_view mark) {
  return is_only_a_comment(line) && letters_of_comment(line).starts_with(mark);
}

bool begins_solution(std::string_view line) { return is_mark(line, "BEGINSOLUTION"); }
bool ends_solution(std::string_view line) { return is_mark(line, "ENDSOLUTION"); }

// Whether the line's last `count` letters begin within a word, as "end" does in "append solution".
bool begins_mid_word(std::string_view line, std::size_t count) {
  std::size_t at = line.size();
  while (count > 0) count -= is_letter(line[--at]) ? 1 : 0;
  return is_lower(line[at]) && is_letter(line[at - 1]);
}

// A mark beside code, behind its label, or in other words. A comment that only speaks of the
// solution has that in mid-sentence, and in small letters.
bool has_stray_mark(std::string_view line) {
  if (begins_solution(line) || ends_solution(line)) return false;
  const std::string letters = letters_of_comment(line);
  for (const std::string edge : {"BEGIN", "START", "END", "STOP"}) {
    for (const std::string& mark :
         {edge + "SOLUTION", edge + "OFSOLUTION", edge + "OFTHESOLUTION", "SOLUTION" + edge}) {
      if (letters.starts_with(mark)) return true;
      if (letters.ends_with(mark) && !begins_mid_word(line, mark.size())) return true;
    }
  }
  return !letters.empty() && (contains(line, "BEGIN SOLUTION") || contains(line, "END SOLUTION"));
}

// The nearest lines above and below that are not blank.
std::pair<std::string_view, std::string_view> neighbours(const Lines& lines, std::size_t index) {
  std::string_view above;
  std::string_view below;
  for (std::size_t i = index; above.empty() && i > 0;) above = trim(lines[--i]);
  for (std::size_t i = index + 1; below.empty() && i < lines.size(); ++i) below = trim(lines[i]);
  return {above, below};
}

// Goes by the usual layout, in which only a function's head starts in the first column.
std::string enclosing_function(const Lines& lines, std::size_t index) {
  while (index-- > 0 && !lines[index].starts_with('}')) {
    const std::string_view line = lines[index];
    if (line.empty() || !is_name_letter(line[0])) continue;
    for (auto end = line.find('('); end != std::string::npos; end = line.find('(', end + 1)) {
      std::size_t start = end;
      while (start > 0 && is_name_letter(line[start - 1])) --start;
      const std::string_view name = line.substr(start, end - start);
      if (!name.empty() && !name.starts_with("__")) return std::string(name);
    }
  }
  return "";
}

}  // namespace

bool marks_solution(std::string_view source) {
  return std::ranges::any_of(split(source, '\n'), [](std::string_view line) {
    return begins_solution(line) || has_stray_mark(line);
  });
}

std::string without_solution(std::string_view source, const std::string& path) {
  std::vector<std::string> kept;
  int number = 0;
  int begun = 0;
  const auto fail = [&](int line, std::string_view cause) {
    throw InputError(fmt::format("{}:{}: {}", path, line, cause));
  };
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    if (begins_solution(line)) {
      if (begun != 0) break;
      begun = number;
      kept.push_back(fmt::format("{}{}", line.substr(0, line.find('/')), gap_mark));
    } else if (ends_solution(line)) {
      if (begun == 0) fail(number, "// END SOLUTION has no // BEGIN SOLUTION before it");
      begun = 0;
    } else if (has_stray_mark(line)) {
      fail(number,
           "this looks like a mark; write // BEGIN SOLUTION on a line of its own, and // END "
           "SOLUTION likewise");
    } else if (begun == 0) {
      kept.emplace_back(line);
    }
  }
  if (begun != 0) fail(begun, "// BEGIN SOLUTION has no // END SOLUTION after it");
  return join(kept, "\n");
}

std::vector<Gap> unwritten_gaps(std::string_view source, std::string_view starter) {
  const Lines starter_lines = split(starter, '\n');
  std::vector<std::pair<std::string_view, std::string_view>> empty_gaps;
  // Beside gaps in functions, one in the first column is room for helpers, and may stay empty.
  const bool has_indented_gap = std::ranges::any_of(starter_lines, [](std::string_view line) {
    return trim(line) == gap_mark && line != gap_mark;
  });
  for (std::size_t i = 0; i < starter_lines.size(); ++i) {
    if (has_indented_gap && starter_lines[i] == gap_mark) continue;
    if (trim(starter_lines[i]) == gap_mark) empty_gaps.push_back(neighbours(starter_lines, i));
  }
  // Many learners leave the mark in and write beside it.
  const Lines lines = split(source, '\n');
  std::vector<Gap> gaps;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (trim(lines[i]) == gap_mark && std::ranges::count(empty_gaps, neighbours(lines, i)) > 0) {
      gaps.push_back({static_cast<int>(i) + 1, enclosing_function(lines, i)});
    }
  }
  return gaps;
}

}  // namespace gpuhost
