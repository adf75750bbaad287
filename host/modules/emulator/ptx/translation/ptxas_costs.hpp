// A GPU does not run PTX as it is written: ptxas merges neighbouring accesses, joins instructions
// and turns short branches into predicates. This gives a draft's ops the costs that they have after
// that. It changes nothing about how they run.
#pragma once

#include "host/modules/emulator/ptx/translation/draft.hpp"

namespace gpuhost::emulator::ptx {

// The ops are still in the order of the text.
void foresee_assembler(Draft& draft, const Function& function);

}  // namespace gpuhost::emulator::ptx
