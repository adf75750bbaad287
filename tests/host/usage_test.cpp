#include "tests/host/probe.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>

#include <algorithm>
#include <filesystem>

using namespace gpuhost;
using namespace gpuhost::testing;

TEST_CASE("bad usage names the option and the value and the limit") {
  const std::vector<std::pair<Arguments, std::string>> mistakes{
      {{"--cuda-block", "2048"}, "--cuda-block 2048 is more than this device allows (1024)"},
      {{"--n", "0"}, "--n 0 is less than the least allowed (1)"},
      {{"--factor", "9"}, "--factor 9 is more than the most allowed (8)"},
      {{"--unroll", "3"}, "--unroll 3 is not a multiple of 2"},
      {{"--variant", "tunde"}, "did you mean 'tuned'?"},
      {{"--mode", "loud"}, "--mode 'loud' is not one of calm"},
      {{"--fact", "2"}, "no option '--fact'; did you mean '--factor'?"},
      {{"--TILE", "16"}, "to set a macro, write --define TILE=VALUE"},
      {{"--samples", "0"}, "--samples 0 is less than"},
      {{"--seed", "1", "--seed", "2"}, "--seed is given twice"},
      {{"--seed", "--quiet"}, "--seed needs a value"},
      {{"--shard", "2/2"}, "counted from 0 to 1"},
      {{"--cache", "hot"}, "cold or warm"},
      {{"--with", ""}, "--with is empty"},
      {{"--host:grading", "--variant", "tuned"}, "nothing that a learner writes; add kernel"},
      {{"--data", "/dev/stdin"}, "--data /dev/stdin can be read only once"},
      {{"5", "6"}, "unexpected argument '6'"},
      {{"--n", "1:1000", "--cuda-block", "1:1000"}, "more than 100,000 cases"},
      {{"--mode", "bad-input"}, "line 3 is no number"}};
  for (const auto& [arguments, message] : mistakes) {
    const Outcome outcome = probe(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing(message));
    CHECK(outcome.out.empty());
  }
}

TEST_CASE("a mistyped command or plugin gets a suggestion") {
  const Outcome command = run_gpuhost({"lsit"});
  CHECK(command.status == 2);
  CHECK(command.err == Containing("did you mean 'list'?"));
  CHECK(run_gpuhost({"--plugin", "porbe"}).err == Containing("did you mean 'probe'?"));
  CHECK(run_gpuhost({"--plugn", "probe"}).err == Containing("did you mean '--plugin'?"));
  CHECK(run_gpuhost({}).status == 2);
  CHECK(run_exercise("probe", "gpu").err == Containing("did you mean 'cuda'?"));
}

TEST_CASE("help shows the host's options and a plugin's own") {
  const Outcome host = run_gpuhost({"-h"});
  CHECK(host.status == 0);
  CHECK(host.out == Containing("--backend auto|cuda|sim|cpu"));
  CHECK(host.out == Containing("devices"));
  CHECK(run_gpuhost({"help"}).out == host.out);
  CHECK(run_gpuhost({"help", "list"}).out == Containing("Usage: gpuhost list"));
  const Outcome plugin = run_gpuhost({"--plugin", "probe", "--help"});
  CHECK(plugin.out == Containing("Usage: gpuhost --plugin probe [n] [options]"));
  CHECK(plugin.out == Containing("a multiplier (default: 3)"));
  CHECK(plugin.out == Containing("takes one"));
}

TEST_CASE("a plugin's options may be short or positional or negative") {
  for (const Arguments& spelling : {Arguments{"77"}, {"-n", "77"}, {"-n77"}, {"--n=77"}}) {
    CHECK(probe(spelling).of("kernel").problem.integer("n") == 77);
  }
  CHECK(probe({"--factor", "-2"}).of("kernel").problem.integer("factor") == -2);
}

TEST_CASE("a plugin's option wins over the host's of that name") {
  const Outcome outcome = probe({"--title", "mine", "--n", "1,2"});
  CHECK(outcome.out.ends_with("\ntitle: mine\n"));
  CHECK(outcome.out.find("mine") == outcome.out.rfind("mine"));
}

TEST_CASE("standard output holds only the JSON when that is asked for") {
  const Outcome outcome = run_gpuhost({"--plugin", "probe", "--title", "mine", "--json", "-"});
  CHECK(parse_results(outcome.out, "output").cases.size() == 5);
  CHECK(outcome.err == Containing("title: mine"));
}

TEST_CASE("no output replaces a file that an option of the plugin names") {
  const TemporaryFolder folder;
  replace_file(folder / "kept", "kept");
  for (const std::string option : {"--data", "--log"}) {
    const Outcome outcome = run_gpuhost({"--plugin", "probe", option, "kept", "--csv", "./kept"},
                                        {.folder = folder.path()});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing("--csv ./kept would overwrite the file of " + option));
    CHECK(read_file(folder / "kept", 100) == "kept");
  }
}

TEST_CASE("a plugin's output replaces no input and not the plugin itself") {
  const TemporaryFolder folder;
  const std::string library = folder / "probe.cpu.so";
  std::filesystem::copy_file(
      std::filesystem::path(executable()).parent_path() / "../tests/plugins/probe.cpu.so", library);
  const std::string data = folder.write("data", "kept");
  const std::string notes = folder.write("notes.md", "kept");
  const std::pair<std::string, std::string> clashes[] = {
      {folder / "./data", "--data"}, {library, "an input"}, {notes, "an input"}};
  for (const auto& [log, victim] : clashes) {
    const Outcome outcome =
        run_exercise(library, "cpu", {"--data", data, "--log", log, "--notes", notes});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing(victim + "; name another file"));
  }
}

TEST_CASE("standard output holds only a plugin's output file when that is a dash") {
  const Arguments arguments{"--plugin", "probe", "--title", "mine", "--log", "-"};
  CHECK(run_gpuhost(arguments).out == "title: mine\n");
  for (const std::string name : {"-", "/dev/stdout"}) {
    const Outcome both = run_gpuhost({"--plugin", "probe", "--log", "-", "--json", name});
    CHECK(both.status == 2);
    CHECK(both.err == Containing("--json and --log both write to standard output"));
  }
}

TEST_CASE("a plugin's output is refused before the sweep unless it can be written") {
  const Outcome outcome = probe({"--log", "no/such/log"});
  CHECK(outcome.status == 2);
  CHECK(outcome.cases.empty());
  CHECK(run_gpuhost({"--plugin", "probe", "--title", "t", "--log", "/dev/stdout"}).out ==
        "title: t\n");
  CHECK_THROWS_WITH(replace_file("-", ""), doctest::Contains("standard output"));
}

TEST_CASE("the host's option is still reached with host: before its name") {
  const Outcome outcome = run_gpuhost({"--plugin", "probe", "--title", "mine", "--host:title",
                                       "Theirs", "--report", "-", "--host:variant", "serial"});
  CHECK(outcome.out.starts_with("# Theirs\n"));
  CHECK(outcome.out == Containing("1 case: 1 ok"));
  CHECK(outcome.err == Containing("title: mine"));
  CHECK(probe({"--seed", "1", "--host:seed", "2"}).err == Containing("--seed is given twice"));
}

TEST_CASE("what describe declares is held to the options' types and limits") {
  const auto declaring = [](const std::string& slip) {
    return run_exercise("probe", "cpu", {}, {.environment = {{"PROBE_SLIP", slip}}});
  };
  CHECK(declaring("real").of("kernel").problem.value("extra").type() == Value::Type::integer);
  const std::pair<const char*, const char*> slips[] = {
      {"limit", "--extra 10 is more than the most allowed (5)"},
      {"choice", "--extra 'c' is not one of a or b"},
      {"case", "a case sets 'm', which is no option"},
      {"partner", "goes together with 'm'"}};
  for (const auto& [slip, message] : slips) {
    const Outcome outcome = declaring(slip);
    CHECK(outcome.status == 3);
    CHECK(outcome.err == Containing(message));
  }
}

TEST_CASE("a run needs no open standard streams") {
  const Finished devices =
      run_program({{"sh", "-c", R"("$0" devices --backend cpu <&- >&-)", executable()}});
  CHECK_MESSAGE(devices.status == 0, devices.err);
}

TEST_CASE("without a GPU auto says why it emulates and cuda is refused") {
  const Surroundings hidden{.environment = {{"CUDA_VISIBLE_DEVICES", ""}}};
  const Outcome automatic = run_exercise("probe", "auto", {}, hidden);
  CHECK(automatic.status == 0);
  CHECK(automatic.err == Containing("on the CPU, since no GPU can be used: "));
  CHECK(automatic.of("kernel").emulated);
  CHECK_FALSE(automatic.of("serial").emulated);
  CHECK(run_exercise("probe", "cuda", {}, hidden).status == 3);
  CHECK(run_gpuhost({"devices"}, hidden).out == Containing("cuda    none: "));
}

TEST_CASE("a problem that is too large is refused before anything is allocated") {
  for (const std::string& backend : backends()) {
    const Outcome outcome = run_exercise("probe", backend, {"--n", "2^50"});
    CHECK(outcome.status == 3);
    CHECK(outcome.err == Containing("needs "));
    CHECK(outcome.err == Containing(" are free"));
    CHECK(outcome.cases.empty());
  }
}

TEST_CASE("an estimate of memory sees the settings") {
  CHECK(probe({"--title", "vast"}).err == Containing("of host memory"));
}

TEST_CASE("a variant that does not fit is skipped unless it was named") {
  const Outcome all = probe({});
  CHECK(all.status == 0);
  CHECK(all.of("greedy").status == Status::skipped);
  CHECK(all.of("greedy").message == Containing("needs 888 PiB"));
  CHECK(probe({"--variant", "kernel,greedy"}).status == 3);
}

TEST_CASE("a run in which every case is skipped does not pass") {
  const Outcome outcome = probe({"--variant", "absent"});
  CHECK(outcome.status == 3);
  CHECK(outcome.of("absent").message == "it is not installed");
}
