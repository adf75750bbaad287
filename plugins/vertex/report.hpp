// Answers the assignment from a sweep's results.
#pragma once

#include "knees.hpp"

namespace vertex {

void write_report(gpuhost::Report& report);

// The section that sets the machine code's predictions beside the measured knees.
void add_predictions(gpuhost::Report& report, const Goal& bandwidth, const Goal& multiprocessor);

}  // namespace vertex
