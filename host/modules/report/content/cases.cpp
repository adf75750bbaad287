#include "host/modules/report/content/cases.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuhost {

bool has_failed(const CaseResult& result) {
  return result.status != Status::ok && result.status != Status::skipped;
}

bool races_are_unchecked(const RunInfo& run, const std::vector<CaseResult>& cases) {
  return !run.checked && std::ranges::any_of(cases, [](const CaseResult& result) {
    return result.emulated && result.status == Status::ok;
  });
}

std::string not_checked(const Results& results) {
  const RunInfo& run = results.run;
  const auto has_passed = [](const CaseResult& c) { return c.status == Status::ok && !c.on_host; };
  if (!run.checked || std::ranges::none_of(results.cases, has_passed)) return "";
  std::vector<std::string> gaps{"code that these inputs did not reach"};
  if (run.device.backend == "cpu") {
    gaps.insert(gaps.end(), {"other orders of threads", "a thread's own variables and arrays",
                             "nvcc's code (--backend sim checks all three)"});
  } else if (run.device.backend == "sim") {
    gaps.push_back(run.orders.size() > 1
                       ? fmt::format("orders of threads beyond the {} tried", run.orders.size())
                       : "other orders of threads");
    if (!run.checked_unoptimised) {
      gaps.emplace_back("unset variables and overruns of local arrays that nvcc optimised away");
    }
  } else {
    gaps.insert(gaps.end(), {"races in global memory",
                             "reads of unwritten shared memory (--backend sim checks both)"});
  }
  const bool is_partial = std::ranges::any_of(results.cases, [](const CaseResult& result) {
    return std::ranges::count(result.findings, "partial-check", &Finding::kind) > 0;
  });
  if (is_partial) {
    gaps.emplace_back("races with the oldest accesses, of which the record was dropped");
  }
  return join(gaps, "; ");
}

std::string case_key(const CaseResult& result) {
  std::map<std::string, std::string> sorted;
  for (const Parameters* group : {&result.problem, &result.launch}) {
    for (const auto& [name, value] : group->entries()) {
      const bool is_whole =
          value.type() == Value::Type::real && value.number() == std::floor(value.number());
      sorted[name] = is_whole ? fmt::format("{:.0f}", value.number()) : value.text();
    }
  }
  std::string key = result.plugin + '\0' + result.variant;
  for (const auto& [name, value] : sorted) key += '\0' + name + '\0' + value;
  return key;
}

std::string case_name(const CaseResult& result) {
  const std::string parameters = result.parameters().to_string();
  return result.plugin + "/" + result.variant + (parameters.empty() ? "" : " " + parameters);
}

std::string kernels_of(const RunInfo& run) {
  return run.learner_files.empty() ? "the exercise's own kernels" : list_of(run.learner_files);
}

std::string device_with_role(const DeviceInfo& device) {
  if (!device.estimated_for.empty()) return device.name + ", playing " + with_article(device);
  return device.name + (device.emulated ? ", emulating a GPU" : "");
}

std::string flags_of(const RunInfo& run) {
  std::vector<std::string> flags;
  for (const auto& [variable, value] : run.compiler_flags.entries()) flags.push_back(value.text());
  return flags.empty() ? "none" : join(flags, " ");
}

std::vector<std::string> devices_of(const std::vector<CaseResult>& cases) {
  std::vector<std::string> devices;
  for (const CaseResult& result : cases) {
    if (result.on_host || result.device.empty()) continue;
    if (std::ranges::count(devices, result.device) == 0) devices.push_back(result.device);
  }
  return devices;
}

}  // namespace gpuhost
