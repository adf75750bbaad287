// The files that a plugin's own options name: as a problem's parameter an input, as a setting an
// output.
#pragma once

#include "host/plan/planned_case.hpp"
#include "host/reports/destinations.hpp"

#include <gpuhost/description.hpp>

namespace gpuhost {

// An input is read to plan, and again by each worker; a pipe would be empty the second time.
void refuse_piped_inputs(const Description::Facts& description, const PlanRequest& request);

// Throws an InputError where one of `destinations` would replace such a file. Returns whether one
// of the plugin's outputs is `-`, and then leaves standard output to it.
bool reconcile_plugin_files(const Description::Facts& description,
                            const std::vector<PlannedCase>& cases, Destinations& destinations);

}  // namespace gpuhost
