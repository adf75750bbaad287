// Chooses the column to fill in a gradebook that has one for each assignment of the course.
#pragma once

#include "host/modules/teach/rosters/form.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace gpuhost::rosters {

// A heading such as "Lab 1 (2718)" or "Assignment: Lab 1 (Real)".
struct Assignment {
  std::size_t column = 0;
  std::string title;
  std::string tag;  // what the last brackets hold
};

std::optional<Assignment> assignment_in(const Sheet& sheet, std::size_t column);

// Throws an InputError that lists the candidates, unless just one fits.
Assignment choose_assignment(const Sheet& sheet, const std::vector<Assignment>& assignments,
                             const Wish& wish);

}  // namespace gpuhost::rosters
