// For the learner. None of it tells of the seed, or of the others' work.
#pragma once

#include "host/modules/teach/marks/grade.hpp"

namespace gpuhost {

// All of it: the summary, the marks, and the details behind them.
std::string feedback_text(const Gradebook& book, const Grade& grade);

// The verdict, the score, the files, and what the compiler said.
std::string summary_text(const Gradebook& book, const Grade& grade);

// A line or two for each mark.
std::string marks_text(const Gradebook& book, const Grade& grade);

// One mark's remark, and then the cases that cost it points, or what --explain says.
std::string details_text(const Gradebook& book, const Grade& grade, const Mark& mark);

}  // namespace gpuhost
