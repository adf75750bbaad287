#pragma once

#include "host/modules/teach/marks/grade.hpp"
#include "host/modules/teach/marks/rubric.hpp"

namespace gpuhost {

// The parts and their most points come from the solution, so they are the same for the whole class.
// Each variant is marked by its own cases alone.
std::vector<Mark> marks_for(const Judgement& judgement, const Solution& solution,
                            const Rubric& rubric);

// Whether its outputs are right and come from kernels. It may still have missed a technique.
bool has_right_result(const CaseResult& result);

}  // namespace gpuhost
