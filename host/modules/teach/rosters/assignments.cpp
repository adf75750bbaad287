#include "host/modules/teach/rosters/assignments.hpp"

#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <iterator>

namespace gpuhost::rosters {
namespace {

// Only whole words count, or `cla` would fill "Class participation", and "Lab 1" would fill "Lab
// 10".
bool holds_words(const std::string& title, const std::string& words) {
  const auto is_inside_word = [&](std::size_t at) {
    if (at == 0 || at == title.size()) return false;
    return (is_letter(title[at - 1]) && is_letter(title[at])) ||
           (is_digit(title[at - 1]) && is_digit(title[at]));
  };
  for (std::size_t at = 0; (at = title.find(words, at)) != std::string::npos; ++at) {
    if (!is_inside_word(at) && !is_inside_word(at + words.size())) return true;
  }
  return false;
}

}  // namespace

std::optional<Assignment> assignment_in(const Sheet& sheet, std::size_t column) {
  const std::string heading = sheet.header.at(column);
  const std::size_t open = heading.rfind(" (");
  if (open == std::string::npos || !heading.ends_with(')')) return std::nullopt;
  return Assignment{column, heading.substr(0, open),
                    heading.substr(open + 2, heading.size() - open - 3)};
}

Assignment choose_assignment(const Sheet& sheet, const std::vector<Assignment>& assignments,
                             const Wish& wish) {
  const std::string given(trim(wish.assignment));
  if (given.empty() && assignments.size() == 1) return assignments[0];

  const std::string words = lower_case(given.empty() ? wish.plugin : given);
  std::vector<Assignment> fitting;
  if (!given.empty()) {
    std::ranges::copy_if(assignments, std::back_inserter(fitting), [&](const Assignment& one) {
      const std::string title = lower_case(one.title);
      // Moodle puts the kind of activity before the name.
      return words == title || "assignment: " + words == title || words == one.tag ||
             words == lower_case(sheet.header.at(one.column));
    });
  }
  if (fitting.empty()) {
    std::ranges::copy_if(assignments, std::back_inserter(fitting), [&](const Assignment& one) {
      return holds_words(lower_case(one.title), words);
    });
  }
  if (fitting.size() == 1) return fitting[0];

  std::vector<std::string> headings;
  for (const Assignment& one : fitting.empty() ? assignments : fitting) {
    headings.push_back("'" + sheet.header.at(one.column) + "'");
  }
  sheet.refuse(sheet.header,
               fmt::format("{} '{}' in its name; give --assignment one of {}",
                           fitting.empty() ? "no assignment has" : "more than one assignment has",
                           given.empty() ? wish.plugin : given, list_of(headings, "or")));
}

}  // namespace gpuhost::rosters
