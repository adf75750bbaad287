// The files that a plugin's own options name.
#pragma once

#include "host/model/cases.hpp"
#include "host/modules/report/destinations/destinations.hpp"
#include "plugin_api/src/facts.hpp"

namespace gpuhost {

// Throws an InputError where an output would replace another file of the run, or one of the
// plugin's cannot be written. Returns whether one of those is `-`, and then leaves standard output
// to it.
bool reconcile_plugin_files(const PluginFacts& description, const std::vector<PlannedCase>& cases,
                            Destinations& destinations);

}  // namespace gpuhost
