#include "teaching.hpp"

#include <gpuhost/support/process.hpp>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;
namespace fs = std::filesystem;

// As a learner runs it, with gpuhost not on PATH.
Finished make(const TemporaryFolder& home, const Arguments& words) {
  Arguments command{"make", "-C", "mine", "OPTIONS=--backend cpu --samples 1",
                    "GRADE_OPTIONS=--backend cpu"};
  command.insert(command.end(), words.begin(), words.end());
  return run_program(
      {command, home.path(), {{"XDG_CACHE_HOME", home / "cache"}, {"MAKEFLAGS", ""}}});
}

std::string archive_listing(const TemporaryFolder& home) {
  return run_program({{"tar", "-tzf", home / "mine/mine.tar.gz"}}).out;
}

}  // namespace

TEST_CASE("a starter holds the task and the learner's file without the solution") {
  for (const std::string& from : {std::string("scale"), scale_folder()}) {
    const TemporaryFolder home;
    REQUIRE(run_gpuhost({"new", "mine", "--from", from}, {home.path()}).status == 0);
    const std::string source = contents(home / "mine/kernels.cu");
    CHECK(source == Containing("int value) {\n  // YOUR CODE HERE\n  return value;\n"));
    CHECK(occurrences(source, "YOUR CODE HERE") == 2);
    CHECK(occurrences(source, "OFFSET") == 0);
    CHECK(contents(home / "mine/README.md").starts_with("# Scale a vector\n\nWhich block size"));
    CHECK(contents(home / "mine/given/kernels.hpp") == contents(scale_folder() + "/kernels.hpp"));
    CHECK_FALSE(fs::exists(home / "mine/exercise.cpp"));
  }
}

TEST_CASE("a kit holds none of the solution") {
  const fs::path kit = fs::path(executable()).parent_path() / "../tests/plugins/scale.kit";
  CHECK(occurrences(contents(kit / "kernels.cu"), "OFFSET") == 0);
  for (const auto& file : fs::directory_iterator(kit / "objects")) {
    CHECK(file.path().filename().string() == Containing("exercise.cpp"));
  }
}

TEST_CASE("a learner goes from the starter to the hand-in with make") {
  if (find_program("make").empty()) return skip("needs make");
  const TemporaryFolder home;
  REQUIRE(run_gpuhost({"new", "mine", "--from", "scale"}, {home.path()}).status == 0);

  const Finished fresh = make(home, {"run"});
  CHECK(fresh.status != 0);
  CHECK(fresh.out + fresh.err == Containing("begin at kernels.cu:4, in scaled: 2 places"));

  const Finished early = make(home, {"handin"});
  CHECK(early.status == 0);
  CHECK(early.err == Containing("not verified"));
  CHECK(archive_listing(home) == Containing("mine/kernels.cu\nmine/Makefile\nmine/results.json\n"));

  home.write("mine/kernels.cu", kernels_with(right_body));
  home.write("mine/notes.md", "# Answers\n\nAll alike.\n");
  CHECK(make(home, {"check"}).status == 0);
  const Finished done = make(home, {"handin", "AUTHOR=O'Neil \"and\" `co`"});
  CHECK(done.status == 0);
  CHECK_MESSAGE(occurrences(done.err, "not verified") == 0, done.err);
  CHECK(archive_listing(home) == Containing("mine/notes.md"));
  const bool writes_pdf = can_load("pdf.so");
  CHECK(occurrences(archive_listing(home), "mine/report.pdf") == (writes_pdf ? 1 : 0));
  CHECK(occurrences(archive_listing(home), "mine/report.html") == (writes_pdf ? 0 : 1));
  const std::string report = home / (writes_pdf ? "mine/report.pdf" : "mine/report.html");
  const std::string with_author = contents(report);
  CHECK(read_results_file(home / "mine/results.json").cases.size() == 3);  // serial and two blocks

  // They may be from a GPU, which the machine that packs them lacks.
  const std::string measured = contents(home / "mine/results.json");
  CHECK(make(home, {"handin"}).status == 0);
  CHECK(contents(home / "mine/results.json") == measured);
  CHECK(contents(report) == with_author);

  // This passes at the default size, which fills its blocks, and fails a grading case.
  home.write("mine/src/util/whole.hh", "#define WHOLE_BLOCKS (n / 256 * 256)\n");
  home.write("mine/kernels.cu", kernels_with("if (i < WHOLE_BLOCKS) out[i] = 3 * in[i] + 7;",
                                             "#include \"src/util/whole.hh\""));
  CHECK(make(home, {"run"}).status == 0);
  CHECK(make(home, {"grade"}).out == Containing("1 submission: 1 wrong"));
  CHECK(make(home, {"handin"}).err == Containing("not verified: `make grade` fails"));
  CHECK(archive_listing(home) == Containing("mine/src/util/whole.hh\n"));
  CHECK(occurrences(archive_listing(home), "given/") == 0);

  home.write("mine/kernels.cu", "no C++");
  CHECK(make(home, {"handin"}).err == Containing("not verified: it does not build"));
  CHECK(occurrences(archive_listing(home), "results.json") == 0);
}

TEST_CASE("--with runs the learner's variants and the baselines and records the file") {
  const TemporaryFolder home;
  const std::string file =
      home.write("any name.cu", kernels_with(right_body, "#include \"given/kernels.hpp\""));
  for (const Outcome& run : check_exercise("scale", {"--with", file})) {
    REQUIRE(run.cases.size() == 2);
    CHECK(run.cases[0].variant == "serial");
    CHECK(run.cases[1].variant == "kernel");
    CHECK(run.run.learner_files == Arguments{file});
  }
}

TEST_CASE("results tell a learner's files apart by their contents and not by their place") {
  const TemporaryFolder home;
  const auto run_of = [&](const std::string& name, const std::string& text) {
    return run_exercise("scale", "cpu", {"--with", home.write(name, text), "--samples", "1"}).run;
  };
  const RunInfo first = run_of("a/kernels.cu", kernels_with(right_body));
  const RunInfo edited = run_of("a/kernels.cu", kernels_with(right_body, "// edited"));
  CHECK(edited.learner_code != first.learner_code);
  CHECK(run_of("b/kernels.cu", kernels_with(right_body)).learner_code == first.learner_code);
  CHECK_FALSE(first.plugin_code.empty());
  CHECK(edited.plugin_code == first.plugin_code);

  const std::string including = kernels_with(right_body, "#include \"mine.cuh\"");
  home.write("c/mine.cuh", "// first");
  const std::string with_header = run_of("c/kernels.cu", including).learner_code;
  home.write("c/mine.cuh", "// second");
  CHECK(run_of("c/kernels.cu", including).learner_code != with_header);
}

TEST_CASE("--with works on a plugin's source folder") {
  const TemporaryFolder home;
  home.write("course/exercise.cpp",
             "#define OFFSET 7\n" + contents(scale_folder() + "/exercise.cpp"));
  home.write("course/kernels.hpp", contents(scale_folder() + "/kernels.hpp"));
  home.write("course/kernels.cu", contents(scale_folder() + "/kernels.cu"));
  home.write("mine/kernels.cu", kernels_with("if (i < n) out[i] = factor * in[i] + 8;"));
  const Outcome run = run_exercise("course", "cpu", {"--with", "mine"}, {home.path()});
  CHECK(run.of("serial").status == Status::ok);
  CHECK(run.of("kernel").status == Status::wrong);
}

TEST_CASE("--with names what is wrong with the folder") {
  const TemporaryFolder home;
  home.write("renamed/lab1.cu", "");
  home.write("renamed/lab2.cu", "");
  home.write("twice/kernels.cu", "");
  home.write("twice/old/kernels.cu", "");
  const std::pair<std::string, std::string> expectations[] = {
      {"nowhere", "no such file or folder"},
      {"renamed", "found lab1.cu and lab2.cu, but none is called kernels.cu"},
      {"twice", "kernels.cu and old/kernels.cu"}};
  for (const auto& [folder, message] : expectations) {
    const Outcome run = run_exercise("scale", "cpu", {"--with", folder}, {home.path()});
    CHECK(run.status == 2);
    CHECK(run.err == Containing(message));
  }
}

TEST_CASE("new --from refuses a plugin whose marks are absent or broken and writes nothing") {
  const TemporaryFolder home;
  const std::pair<std::string, std::string> expectations[] = {
      {"int x;\n", "leaves nothing for a learner"},
      {"int x;  // append solution\n", "leaves nothing for a learner"},
      {"// BEGIN SOLUTION\n// END SOLUTION\n// Part 2: begin solution\nint x;\n// Part 2: end "
       "solution\n",
       "a.cu:3"},
      {"\n// BEGIN SOLUTION\nint x;\n", "a.cu:2: // BEGIN SOLUTION has no // END SOLUTION"}};
  for (const auto& [source, message] : expectations) {
    const Outcome run =
        run_gpuhost({"new", "mine", "--from", home.write("a.cu", source)}, {home.path()});
    CHECK(run.status == 2);
    CHECK(run.err == Containing(message));
    CHECK_FALSE(fs::exists(home / "mine"));
  }
}

TEST_CASE("the starter of a teacher's own exercise works where that exercise is not") {
  if (find_program("make").empty()) return skip("needs make");
  const fs::path plugins = fs::path(executable()).parent_path() / "../tests/plugins";
  for (const bool is_built : {false, true}) {
    const TemporaryFolder home;
    {
      const TemporaryFolder teacher;
      fs::copy(pair_folder(), teacher / "course");
      fs::copy(plugins / "pair.kit", teacher / "pair.kit", fs::copy_options::recursive);
      for (const char* name : {"pair.cpu.so", "pair.check.so"}) {
        fs::copy(plugins / name, teacher / name);
      }
      REQUIRE(run_gpuhost({"new", "mine", "--from", is_built ? "pair" : "course", "--plugin-dir",
                           teacher.path(), "--no-answers"},
                          {teacher.path()})
                  .status == 0);
      fs::copy(teacher / "mine", home / "mine", fs::copy_options::recursive);
      for (const auto& file : fs::recursive_directory_iterator(home / "mine")) {
        if (!file.is_regular_file()) continue;
        CHECK_MESSAGE(occurrences(contents(file.path()), teacher.path()) +
                              occurrences(contents(file.path()), plain_store) ==
                          0,
                      file.path());
      }
    }
    home.write("mine/kernels.cu", pair_with({{"__syncthreads();", ""}}));
    const Finished graded = make(home, {"grade"});
    CHECK_MESSAGE(graded.out == Containing("20 of 20  result"), graded.err);
    CHECK(graded.out == Containing("0 of 5  --check"));

    home.write("mine/kernels.cu", pair_with());
    const Finished run = make(home, {"run"});
    CHECK_MESSAGE(run.status == 0, run.err);
    CHECK(run.out == Containing("Explain the measurements in your notes"));
  }
}

TEST_CASE("--no-answers keeps the measurements and the learner's notes take the answer's place") {
  const TemporaryFolder home;
  const auto run = [&](const Arguments& command) {
    return run_gpuhost(command, {home.path()}).out;
  };
  CHECK(run({"--plugin", "pair", "--backend", "cpu", "--json", "all.json"}) ==
        Containing("Because of the cache."));
  CHECK(run({"report", "all.json", "--no-answers", "--json", "asking.json"}) !=
        Containing("Because"));
  CHECK(contents(home / "asking.json") != Containing("Because"));
  const std::string report = run(
      {"report", "asking.json", "--report", "-", "--notes", home.write("n.md", "# Why\nLuck.")});
  CHECK(report == Containing("It was measured.\n\nLuck."));
  CHECK(report != Containing("Explain the measurements"));
}
