// Questions that need a plugin or CUDA, and are therefore put to a worker.
#pragma once

#include "host/driver/worker.hpp"

namespace gpuhost {

// These throw InputError or MachineError, also where the worker dies.
PluginFacts describe_plugin(Worker& worker, const DescribeQuestion& which, double timeout = 0);
DeviceList list_devices(Worker& worker, const std::string& backend);

// Has the plugin's `report` stage fill `results.document`. If it fails, that is said on standard
// error and the default report stands in.
void write_report(Worker& worker, const std::string& library, Results& results);

// Notes gpuhost's version, the command and the time of day.
void stamp_run(RunInfo& run, const Arguments& arguments);

}  // namespace gpuhost
