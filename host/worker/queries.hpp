// Questions that need a plugin or CUDA, and are therefore put to a worker.
#pragma once

#include <gpuhost/description.hpp>
#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

class Worker;

struct PluginFacts {
  std::string name;
  Description::Facts description;  // without the memory estimates, which are code
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::string why_none;
};

// These throw InputError or MachineError, also where the worker dies. Include "worker.hpp" and make
// a `Worker worker;` to ask.
PluginFacts describe_plugin(Worker& worker, const std::string& library);
DeviceList list_devices(Worker& worker, const std::string& backend);

// Has the plugin's `report` stage fill `results.document`. If it fails, that is said on standard
// error and the default report stands in.
void write_report(Worker& worker, const std::string& library, Results& results);

}  // namespace gpuhost
