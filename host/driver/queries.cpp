#include "host/driver/queries.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"

#include <gpuhost/report.hpp>

#include <array>
#include <ctime>

namespace gpuhost {

PluginFacts describe_plugin(Worker& worker, const DescribeQuestion& which, double timeout) {
  try {
    return worker.ask(which, timeout);
  } catch (const WorkerLost& lost) {
    throw MachineError("cannot load " + which.library + ": " + lost.what());
  }
}

DeviceList list_devices(Worker& worker, const std::string& backend) {
  try {
    return worker.ask(DevicesQuestion{backend});
  } catch (const WorkerLost& lost) {
    return {.why_none = std::string("asking the driver failed: ") + lost.what()};
  }
}

void write_report(Worker& worker, const std::string& library, Results& results) {
  results.document = {};
  try {
    results.document = worker.ask(ReportQuestion{library, results});
  } catch (const std::runtime_error& error) {
    console::warn("the report of " + results.run.plugin +
                  " failed, so the default one is used: " + error.what());
    Report(results.run, results.cases, results.document).add_overview();
  }
  if (results.run.search) load_module<Tuner>().add_findings(results);
}

void stamp_run(RunInfo& run, const Arguments& arguments) {
  run.gpuhost_version = version();
  run.command = {"gpuhost"};
  run.command.insert(run.command.end(), arguments.begin(), arguments.end());
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  std::tm parts{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  run.started = text.data();
}

}  // namespace gpuhost
