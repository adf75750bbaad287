// Builds submissions ahead of their runs, which then find them in the cache.
#pragma once

#include "host/modules/teach/grading/passes.hpp"

namespace gpuhost {

// Of `grade.files`. A failure becomes its verdict. Several threads may call this at once.
void build_submission(Grade& grade, const Assignment& assignment, const Passes& passes);

// A build that failed proves nothing until the machine has shown that it can build. This throws a
// MachineError if it cannot, and tries again those that the machine or the confinement has failed.
void confirm_build_failures(std::vector<Grade>& grades, const Assignment& assignment,
                            const Passes& passes, Confinement& confinement);

}  // namespace gpuhost
