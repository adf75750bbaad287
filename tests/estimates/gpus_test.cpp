// --gpu, and how estimates are kept apart from measurements.
#include <regex>

#include "estimates.hpp"

namespace gpuhost::testing {
namespace {

Outcome estimate(Arguments arguments = {}) {
  arguments.insert(arguments.end(), {"--n", "2^20", "--variant", "shuffle,tuned"});
  return run_exercise("dot", "sim", arguments);
}

double seconds_of(const Outcome& outcome) { return outcome.of("tuned").seconds.median; }

// As if a GPU had run them.
Results as_measured(Results results) {
  DeviceInfo& device = results.run.device;
  device.name = "NVIDIA Z1";
  device.backend = "cuda";
  device.emulated = false;
  device.estimated_for = "";
  for (CaseResult& result : results.cases) {
    result.backend = "cuda";
    result.emulated = result.estimated = false;
  }
  return results;
}

TEST_CASE("each GPU that ships gives an estimate under its own name") {
  if (!has_sim()) return skip("it needs nvcc");
  const Outcome usual = estimate();
  CHECK(usual.run.device.estimated_for == "H100");
  CHECK(usual.of("tuned").estimated);
  CHECK(in_one_line(usual.out) == Containing("estimates for an H100"));
  CHECK(seconds_of(estimate({"--gpu", "H100"})) == seconds_of(usual));
  CHECK(seconds_of(estimate({"--gpu", "h200"})) < seconds_of(usual));
  for (const std::string name : {"A100", "T4", "RTX 4090"}) {
    const Outcome other = estimate({"--gpu", name});
    CHECK(other.run.device.estimated_for == Containing(name));
    CHECK(seconds_of(other) > seconds_of(usual));
  }
}

TEST_CASE("--gpu takes the device of a real run's results") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const Outcome usual = estimate();
  Results slow = as_measured(usual);
  slow.run.device.peak_bytes_per_second /= 10;
  const Outcome outcome = estimate({"--gpu", folder.write("slow.json", to_json_text(slow))});
  CHECK(outcome.run.device.estimated_for == "Z1");
  CHECK(seconds_of(outcome) > 3 * seconds_of(usual));

  const Outcome refused = estimate({"--gpu", folder.write("sim.json", to_json_text(usual))});
  CHECK(refused.status == 2);
  CHECK(refused.err == Containing("needs the results of a run on a real GPU"));
}

TEST_CASE("a bad --gpu is refused with its cause") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const std::string h100 = read_file(source_folder() + "/share/gpus/h100.json", 1 << 16);
  const auto with = [&](const std::string& key, const std::string& value) {
    const std::regex figure('"' + key + "\": [^,\n]*");
    return folder.write(key, std::regex_replace(h100, figure, '"' + key + "\": " + value));
  };
  const std::pair<std::string, std::string> refusals[] = {
      {"h1000", "choose a100, h100, h200, rtx4090 or t4"},
      {folder.write("cut.json", h100.substr(0, 200)), "cut.json"},
      {with("multiprocessors", "0"), "multiprocessors is 0"},
      {with("l2_read_rate", "\"fast\""), "l2_read_rate must be a number"},
      {with("read_sharpness", "0.0001"), "from 1 to 16"}};
  for (const auto& [gpu, cause] : refusals) {
    const Outcome outcome = estimate({"--gpu", gpu});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing(cause));
  }
  CHECK(run_exercise("dot", "cpu", {"--gpu", "t4"}).err == Containing("--backend sim"));
}

TEST_CASE("an estimate is never set against a measurement, nor merged with another GPU's") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const Outcome usual = estimate();
  Results measured = as_measured(usual);
  for (CaseResult& result : measured.cases) {
    result.seconds = {1e-7, 1e-7, 1e-7, std::vector(9, 1e-7)};
  }
  const std::string estimated = folder.write("estimated.json", to_json_text(usual));
  const Outcome comparison =
      run_gpuhost({"compare", folder.write("measured.json", to_json_text(measured)), estimated});
  CHECK(comparison.status == 0);
  CHECK(comparison.out == Containing("estimate"));
  CHECK(comparison.out != Containing("slower"));

  const std::string t4 = folder.write("t4.json", to_json_text(estimate({"--gpu", "t4"})));
  CHECK(run_gpuhost({"report", estimated, t4}).status == 2);
}

TEST_CASE("every output labels its estimates") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const Arguments files{"r.csv", "r.xml", "r.html", "r.md"};
  estimate({"--csv", folder / files[0], "--junit", folder / files[1], "--report", folder / files[2],
            "--report", folder / files[3]});
  for (const std::string& file : files) {
    CHECK_MESSAGE(read_file(folder / file, 1 << 22) == Containing("estimate"), file);
  }
}

TEST_CASE("a ladder says which count fell, and stored results say the same") {
  if (!has_sim()) return skip("it needs nvcc");
  const TemporaryFolder folder;
  const Outcome outcome = run_exercise("dot", "sim", {"--n", "65536", "--explain"});
  const std::string stored =
      run_gpuhost({"report", folder.write("r.json", to_json_text(outcome))}).out;
  for (const std::string& text : {in_one_line(outcome.out), in_one_line(stored)}) {
    CHECK(text ==
          Containing("global-atomic to shared-atomic. Down: global atomics from 65,536 to 256"));
    CHECK(text == Containing("All 65,536 atomics of this line go to one address"));
  }
}

TEST_CASE("on cpu, --explain says that nothing is counted") {
  const Outcome outcome = run_exercise("dot", "cpu", {"--n", "1000", "--explain"});
  CHECK(outcome.status == 0);
  CHECK(!outcome.of("shuffle").counts());
  CHECK(in_one_line(outcome.out) == Containing("The back end cpu counts nothing."));
}

}  // namespace
}  // namespace gpuhost::testing
