#include "sample_results.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

namespace gpuhost::samples {

CaseResult timed(const std::string& variant, double seconds, Parameters problem,
                 Parameters launch) {
  return {.plugin = "demo",
          .variant = variant,
          .backend = "cuda",
          .device = "Test GPU",
          .problem = std::move(problem),
          .launch = std::move(launch),
          .seconds = {seconds,
                      0.99 * seconds,
                      1.01 * seconds,
                      {0.99 * seconds, seconds, 1.01 * seconds}},
          .bytes = 2'000'000};
}

CaseResult failed(const std::string& variant, Status status, const std::string& message,
                  Parameters launch) {
  CaseResult result = timed(variant, 0, {{"n", 1000}}, std::move(launch));
  result.seconds = {};
  result.status = status;
  result.message = message;
  return result;
}

Results sweep(std::vector<CaseResult> cases) {
  Results results;
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i].index = i;
  results.cases = std::move(cases);
  RunInfo& run = results.run;
  run.gpuhost_version = "0.1.0";
  run.plugin = "demo";
  run.command = {"gpuhost", "--plugin", "demo"};
  run.seed = 4242;
  run.timing_method = "median of event times";
  run.sweep = "f00d";
  run.sweep_cases = results.cases.size();
  run.device.backend = "cuda";
  run.device.name = "Test GPU";
  run.device.driver = "13.1";
  run.device.toolkit = "12.9";
  run.device.peak_bytes_per_second = 1e12;
  Report(run, results.cases, results.document).add_overview();
  return results;
}

Results shard_of(const Results& whole, int shard, int shards) {
  Results part{whole.run};
  part.run.shard = shard;
  part.run.shards = shards;
  for (const CaseResult& result : whole.cases) {
    if (static_cast<int>(result.index) % shards == shard) part.cases.push_back(result);
  }
  return part;
}

std::string Workspace::save(const std::string& name, const Results& results) const {
  folder.write(name, to_json_text(results));
  return name;
}

std::string Workspace::read(const std::string& name) const {
  return read_file(folder / name, 1 << 26);
}

testing::Outcome Workspace::run(const testing::Arguments& arguments) const {
  return testing::run_gpuhost(arguments, {folder.path(), {{"LC_ALL", "C"}}});
}

testing::Outcome Workspace::report(const Results& results, testing::Arguments options) const {
  options.insert(options.begin(), {"report", save("input.json", results)});
  return run(options);
}

std::string line_with(std::string_view text, std::string_view part) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.find(part) == std::string_view::npos) continue;
    std::string squeezed;
    for (const char c : line) {
      if (c != ' ' || !squeezed.ends_with(' ')) squeezed += c;
    }
    return squeezed;
  }
  return "";
}

}  // namespace gpuhost::samples
