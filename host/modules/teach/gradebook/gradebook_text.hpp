// A gradebook in each format.
#pragma once

#include "host/modules/teach/marks/grade.hpp"

namespace gpuhost {

std::string gradebook_table(const Gradebook& book);
std::string gradebook_csv(const Gradebook& book);
std::string gradebook_json(const Gradebook& book);
std::string gradebook_junit(const Gradebook& book);

// Gradescope's results.json, of a book with one grade.
std::string gradescope_json(const Gradebook& book);

// "7 submissions: 5 ok, 2 wrong"
std::string verdicts_text(const Gradebook& book);

}  // namespace gpuhost
