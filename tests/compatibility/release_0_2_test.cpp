#include <gpuhost/files.hpp>
#include <gpuhost/planted_faults.hpp>
#include <gpuhost/testing.hpp>
#include <gpuhost/text.hpp>

#include <nlohmann/json.hpp>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;

const std::string kernels = "tests/compatibility/release_0_2/kernels.cu";

std::string file_of_release(const std::string& name) {
  return source_folder() + "/tests/compatibility/release_0_2/" + name;
}

void check_has_words(const std::string& text, std::string_view words, const std::string& before,
                     const std::string& after) {
  for (const std::string_view word : split(words, ' ')) {
    CHECK(text == Containing(before + std::string(word) + after));
  }
}

// Of each value that is no object or array, as "/results/0/status".
nlohmann::json leaves_of(const std::string& json) { return nlohmann::json::parse(json).flatten(); }

}  // namespace

TEST_CASE("an exercise for release 0.2 runs as it did") {
  const TemporaryFolder folder;
  const Arguments arguments{"--input",   folder.write("x.csv", "1,2,3\n4,5,6\n"),
                            "--weights", folder.write("w.txt", "7\n8\n"),
                            "--output",  folder / "y.npy",
                            "--copy",    folder / "w.npy",
                            "--samples", "1"};
  for (const Outcome& outcome : check_exercise("release_0_2", arguments, all_backends())) {
    const std::string& backend = outcome.run.device.backend;
    CHECK((backend != "sim" || has_sim()));
    const CaseResult& kernel = outcome.of("kernel");
    CHECK(kernel.problem.size("rows") == 2);
    CHECK(kernel.problem.size("length") == 2);
    CHECK(kernel.flops == 6);
    CHECK(kernel.estimated == (backend == "sim"));
    CHECK((kernel.techniques.at(0).state == Technique::State::met) == (backend == "sim"));
    CHECK(outcome.of("hopper").status == (backend == "cpu" ? Status::skipped : Status::ok));
    CHECK(outcome.of("absent").status == Status::skipped);
    CHECK(outcome.of("copy").status == Status::ok);
    CHECK(outcome.of("read").kind == VariantKind::limit);
    CHECK(outcome.document.sections.back().blocks.size() == 7);
    CHECK(read_file(folder / "y.npy", 999) == Containing("'shape': (2, 3)"));
    CHECK(read_file(folder / "w.npy", 999) == Containing("'shape': (2, 1)"));
  }
}

TEST_CASE("a rubric for release 0.2 gives the marks that it did") {
  const PlantedFaults faults(kernels, {{"row < rows", "row < 8 && row < rows"}});
  const Arguments command{"grade",     faults.path(), "--single",   "--plugin",     "release_0_2",
                          "--backend", "cpu",         "--no-check", "--host:again", "--again"};
  const auto output_of = [&](const std::string& option) {
    Arguments words = command;
    words.insert(words.end(), {option, "-"});
    return run_gpuhost(words).out;
  };
  const nlohmann::json json = leaves_of(output_of("--json"));
  CHECK(json.at("/submissions/0/score") == 6);
  CHECK(json.at("/submissions/0/max_score") == 8);
  CHECK(json.at("/submissions/0/marks/0/part") == "result");
  CHECK(json.at("/submissions/0/cases/0/parameters/again") == 1);  // the plugin's own option
  check_has_words(json.dump(),
                  "estimated confinement not_graded unused_files id late variant unchecked remark "
                  "technique backend",
                  "/", "\"");
  const std::string csv = output_of("--csv");
  check_has_words(csv.substr(0, csv.find('\n')) + ",", "id late score max_score", ",", ",");
}

TEST_CASE("a whole program runs as it did in release 0.2") {
  const TemporaryFolder folder;
  const Outcome run =
      run_gpuhost({"run", file_of_release("program.cu"), "-DTHREADS=32", "--backend", "cpu",
                   "--json", folder / "r.json", "--", "a", "b"});
  CHECK_MESSAGE(run.status == 0, run.err);
  CHECK(run.out == "96\n");
  CHECK(read_results_file(folder / "r.json").cases.at(0).kernels.at(0).name == "count");
}

TEST_CASE("each command has the options that release 0.2 added") {
  const std::pair<const char*, const char*> commands[] = {
      {"--help", "order explain gpu define search minimize maximize resume no-answers"},
      {"run",
       "backend check order seed explain gpu json csv junit report title author notes paper"},
      {"new", "no-answers"},
      {"report", "no-answers"},
      {"grade",
       "rubric confinement allow-read single again roster assignment gradebook gradescope report"},
      {"autograder",
       "plugin plugin-dir rubric no-check timeout build-timeout memory-limit confinement "
       "allow-read"}};
  for (const auto& [command, options] : commands) {
    check_has_words(run_gpuhost({command, "--help"}).out, options, "\n  --", " ");
  }
}

TEST_CASE("results that release 0.2 has stored open whole") {
  const std::string stored = file_of_release("results.json");
  const nlohmann::json again = leaves_of(run_gpuhost({"report", stored, "--json", "-"}).out);
  const nlohmann::json before = leaves_of(read_file(stored, 1 << 20));
  REQUIRE(before.size() > 500);
  for (const auto& leaf : before.items()) {
    CHECK_MESSAGE(again.value(leaf.key(), nlohmann::json()) == leaf.value(), leaf.key());
  }
}
