// What `gpuhost run` does once the program is built.
#include "run.hpp"

#include "../occurrences.hpp"

#include <gpuhost/support/process.hpp>

#include <chrono>
#include <csignal>

namespace gpuhost::testing {
namespace {

Outcome play(const std::string& backend, const Arguments& scenes, Arguments options = {},
             const Surroundings& surroundings = {}) {
  options.insert(options.end(), {test_program("scenes.cu"), "--"});
  options.insert(options.end(), scenes.begin(), scenes.end());
  return run_whole(backend, options, surroundings);
}

// A shell's words for a run on `cpu`, which the scenes follow. It uses the tests' cache.
std::string shell_command() {
  const std::filesystem::path build =
      std::filesystem::path(executable()).parent_path().parent_path();
  return shell_words({"env", "XDG_CACHE_HOME=" + (build / "tests/cache").string(), executable(),
                      "run", "--backend", "cpu", test_program("scenes.cu"), "--"});
}

TEST_CASE("the example program runs unedited and its kernels are listed") {
  const std::string source = source_folder() + "/share/examples/programs/pi.cu";
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    const Outcome run = run_whole(backend, {source, "--", "50000"});
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK(run.out == "pi is about 3.141592654\n");
    CHECK(run.err == Containing("pi made 2 launches of 2 kernels"));
    CHECK((run.err == Containing("(emulated")) == (backend == "cpu"));
    CHECK((run.err == Containing("(estimated")) == (backend == "sim"));

    REQUIRE(run.cases.size() == 1);
    const CaseResult& result = run.cases[0];
    CHECK(result.backend == backend);
    CHECK(result.timed());
    REQUIRE(result.kernels.size() == 2);
    CHECK(result.kernels[0].name == "sum_strips");
    CHECK(result.kernels[0].blocks() == 64);
    CHECK(result.kernels[0].shared_bytes == 256 * sizeof(double));
    CHECK(result.kernels[1].name == "sum_blocks");
    CHECK(result.kernels[0].seconds + result.kernels[1].seconds ==
          doctest::Approx(result.seconds.median).scale(0));
  }
}

TEST_CASE("a program keeps its arguments and its folder and its standard streams") {
  const TemporaryFolder home;
  const Outcome run = play("cpu", {"say $x 'y'", "say --json", "--", "where"}, {}, {home.path()});
  CHECK(run.out == "<say $x 'y'>\n<say --json>\nin " +
                       std::filesystem::canonical(home.path()).string() + "\n");
  CHECK(run.err == Containing("scenes ran no kernel"));
  CHECK(run_command({"sh", "-c", "echo piped | " + shell_command() + " echo"}).out == "piped\n");
  if (!has_command("script")) return skip("needs script(1) for a terminal");
  CHECK(run_command({"script", "-qec", shell_command() + " terminal", "/dev/null"}).out ==
        Containing("terminal 111"));
}

TEST_CASE("a signal that is sent to gpuhost reaches the program") {
  const TemporaryFolder home;
  Process run({{"sh", "-c", "exec " + shell_command() + " fill pause"}, home.path()});
  while (!std::filesystem::exists(home / "paused") &&
         !run.wait_for(std::chrono::milliseconds(10))) {
  }
  kill(run.id(), SIGTERM);
  const Finished finished = finish(run, 60);
  CHECK(finished.status == 7);  // from the program's own handler
  CHECK(finished.err == Containing("1 launch of 1 kernel"));
}

TEST_CASE("equal launches are counted together and no launch is left out") {
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    const Outcome run = play(backend, {"twice", "fill", "twice"});
    const std::vector<KernelRecord>& kernels = run.cases.at(0).kernels;
    REQUIRE(kernels.size() == 2);
    CHECK(kernels[0].launches == 4);
    CHECK(kernels[0].grid == std::array<unsigned, 3>{3, 2, 1});
    CHECK(kernels[0].block == std::array<unsigned, 3>{4, 2, 2});
    CHECK(kernels[1].launches == 1);
    CHECK(run.err == Containing("4 x 2 x 2"));

    const Outcome many = play(backend, {"shapes"});
    CHECK(many.cases.at(0).kernels.size() == 65);
    CHECK(many.cases.at(0).kernels.back().launches == 100 - 64);
    CHECK(many.err == Containing("100 launches of 1 kernel"));
    CHECK(split(many.err, '\n').size() < 10);
  }
}

TEST_CASE("the exit status is the program's own and a crash loses no kernel") {
  for (const std::string& backend : all_backends()) {
    for (const auto& [scene, status] : std::vector<std::pair<std::string, int>>{
             {"exit", 42}, {"_exit", 0}, {"abort", 128 + SIGABRT}, {"segv", 128 + SIGSEGV}}) {
      CAPTURE(backend);
      const std::string which = scene;  // clang 14 lets no lambda capture a binding
      CAPTURE(which);
      const Outcome run = play(backend, {"fill", "wait", scene});
      CHECK(run.status == status);
      CHECK(run.cases.at(0).kernels.size() == 1);
      CHECK(run.cases.at(0).metrics.integer("exit_status") == status);
      CHECK((run.cases.at(0).status == Status::ok) == (status == 0));
      CHECK(run.err != Containing("pointer"));
    }
  }
}

TEST_CASE("a fault or a failed launch that the program misses gives status 1") {
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    const Outcome fault = play(backend, {"fault"});
    CHECK(fault.status == 1);
    CHECK(fault.cases.at(0).status == Status::fault);
    CHECK(fault.cases.at(0).message == Containing("insist"));
    CHECK(play(backend, {"fault", "exit"}).status == 42);

    const Outcome missed = play(backend, {"refused", "fill", "wait"});
    CHECK(missed.status == 1);
    CHECK(missed.err == Containing("idle was not launched"));
    CHECK(missed.err == Containing("call cudaGetLastError()"));

    const Outcome noticed = play(backend, {"refused", "ask"});
    CHECK(noticed.out == "error 1\n");
    CHECK(noticed.status == 0);
    CHECK(play(backend, {"refused", "ask", "refused"}).status == 1);
  }
}

TEST_CASE("--check names a program's bad access and passes a good program") {
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    const Outcome good = play(backend, {"fill", "wait"}, {"--check"});
    CHECK_MESSAGE(good.status == 0, good.err);
    CHECK(good.err == Containing("no race and no bad access"));
    CHECK_FALSE(good.cases.at(0).timed());

    const Outcome bad = play(backend, {"overrun", "wait", "_exit"}, {"--check"});
    CHECK(bad.status == 1);
    CHECK(bad.err == Containing(place_of("scenes.cu", "void overrun")));
    CHECK(bad.err != Containing("no race and no bad access"));
  }
}

TEST_CASE("the simulator blames a device pointer for a crash only where it was one") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome run = play("sim", {"follow"});
  CHECK(run.status == 128 + SIGSEGV);
  CHECK(run.err == Containing("a pointer to device memory"));
}

TEST_CASE("a missing instruction gives status 3 and the program is not run again") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome run = play("auto", {"say", "lack", "exit"}, {}, {"", {no_gpu}});
  if (run.status == 42 && run.cases.at(0).findings.empty()) return skip("needs CUDA 12.1");
  CHECK(run.status == 3);
  CHECK(run.out == "<say>\n");
  CHECK(run.err == Containing("multimem"));
  CHECK(run.err == Containing(place_of("scenes.cu", "multimem")));
}

TEST_CASE("a program's reports are written and can be made again from its results") {
  const TemporaryFolder home;
  const Outcome run = run_gpuhost({"run", test_program("scenes.cu"), "--backend", "cpu", "--quiet",
                                   "--json", "a.json", "--report", "a.html", "--", "twice", "fill"},
                                  {home.path()});
  CHECK(run.status == 0);
  CHECK(run.out + run.err == "");
  CHECK(read_file(home / "a.html", 1 << 20) == Containing("3 launches of 2 kernels"));
  const Outcome again = run_gpuhost({"report", "a.json"}, {home.path()});
  CHECK(again.status == 0);
  CHECK(again.out == Containing("3 x 2"));
  CHECK(again.err == "");
  const std::string source = home.write("a.cu", "int main() {}");
  CHECK(run_gpuhost({"run", source, "--json", source}).err == Containing("overwrite an input"));
}

TEST_CASE("runs of a program with other flags or arguments are told apart in one report") {
  const TemporaryFolder home;
  home.write("dot.cu", "__global__ void idle() {}\nint main() { idle<<<N, 1>>>(); }\n");
  const auto run = [&](const std::string& file, Arguments words) {
    words.insert(words.begin(),
                 {"run", "dot.cu", "--backend", "cpu", "--seed", "7", "--json", file});
    REQUIRE(run_gpuhost(words, {home.path()}).status == 0);
    return read_results_file(home / file).run;
  };
  const RunInfo first = run("a.json", {"-D", "N=11"});
  CHECK(first.compiler_flags.text("options") == "-D N=11");
  CHECK(first.seed == 7);
  run("b.json", {"-DN=22"});
  run("c.json", {"-DN=22", "--", "word"});
  const Outcome merged =
      run_gpuhost({"report", "a.json", "b.json", "c.json", "--report", "-"}, {home.path()});
  CHECK(merged.out == Containing("| main | - | -DN=22 |"));
  CHECK(merged.out == Containing("| main | word | -DN=22 |"));
  CHECK(merged.out == Containing("## Kernels (flags -D N=11, arguments none)"));
  CHECK(merged.out == Containing("| idle | 1 | 11 |"));

  REQUIRE(run_gpuhost({"report", "a.json", "c.json", "--json", "m.json"}, {home.path()}).status ==
          0);
  const std::string again = run_gpuhost({"report", "m.json", "a.json"}, {home.path()}).out;
  CHECK(occurrences(again, "Kernels (flags -D N=11, arguments none)\n") == 1);
  CHECK(occurrences(again, "Kernels (") == 2);
}

}  // namespace
}  // namespace gpuhost::testing
