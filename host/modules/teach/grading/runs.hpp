#pragma once

#include "host/modules/teach/grading/passes.hpp"

namespace gpuhost {

// Runs a submission that has been built, and settles its judgement. A variant that hangs or eats
// memory does not keep the others from running. Throws a MachineError if the machine has failed.
void run_submission(Grade& grade, const Passes& passes, const Solution& solution);

}  // namespace gpuhost
