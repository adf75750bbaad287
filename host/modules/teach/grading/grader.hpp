// Builds and runs submissions. Each run is `gpuhost --plugin P --with S`, as the learner's own was.
#pragma once

#include "host/modules/teach/grading/assignment.hpp"

namespace gpuhost {

// Settles `book.grades`. After an interrupt, those that were not finished are in `not_graded`.
// Throws where the options, the machine or the exercise are at fault, and not a submission.
void grade_all(Gradebook& book, const Download& download, const Assignment& assignment);

}  // namespace gpuhost
