// The report's section on a search. It is a function of the results alone.
#pragma once

#include <gpuhost/support/results_file.hpp>

namespace gpuhost::tune {

void add_search_findings(Results& results);

}  // namespace gpuhost::tune
