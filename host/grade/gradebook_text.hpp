// A gradebook in each format.
#pragma once

#include "host/grade/grade.hpp"

namespace gpuhost {

std::string gradebook_table(const Gradebook& book);
std::string gradebook_csv(const Gradebook& book);
std::string gradebook_json(const Gradebook& book);
std::string gradebook_junit(const Gradebook& book);

// For the learner. It tells nothing of the seed, or of the others' work.
std::string feedback_text(const Gradebook& book, const Grade& grade);

}  // namespace gpuhost
