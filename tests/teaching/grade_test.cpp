#include "grading.hpp"

#include <gpuhost/support/process.hpp>

#include <csignal>

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;

}  // namespace

TEST_CASE("without a GPU a class is graded on the simulator and what nvcc refuses on cpu") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  home.write("class/ptx.cu", kernels_with(R"(int zero; asm("shl.b32 %0, 1, 32;" : "=r"(zero));
      if (i < n) out[i] = factor * in[i] + OFFSET + zero;)"));
  home.write("class/plain.cu", kernels_with(right_body, "#ifdef __NVCC__\n#error no\n#endif"));
  const Outcome run = run_gpuhost({"grade", "class", "--plugin", "scale", "--json", "-"},
                                  {home.path(), {{"CUDA_VISIBLE_DEVICES", ""}}});
  REQUIRE_MESSAGE(run.status == 0, run.out << run.err);
  const Rows rows = rows_of(run.out);
  CHECK(rows.at("ptx").at("cases").at(0).at("backend") == "sim");
  CHECK(rows.at("plain").at("cases").at(0).at("backend") == "cpu");
  CHECK(run.err == Containing("plain lacks 3 points that could not be checked"));
}

TEST_CASE("without nvcc a class is graded on cpu though the built solution would need none") {
  const TemporaryFolder home;
  home.write("class/right.cu", kernels_with(right_body));
  for (const Arguments& backend : {Arguments{}, Arguments{"--backend", "auto"}}) {
    Arguments command{"grade", "class", "--plugin", "scale", "--json", "-", "--no-check"};
    command.insert(command.end(), backend.begin(), backend.end());
    const Outcome run = run_gpuhost(command, {home.path(), {{"GPUHOST_NVCC", home / "missing"}}});
    REQUIRE_MESSAGE(run.status == 0, run.out << run.err);
    CHECK(rows_of(run.out).at("right").at("cases").at(0).at("backend") == "cpu");
    CHECK(run.err == Containing("grading on cpu"));
  }
}

TEST_CASE("each submission gets its own verdict in every format") {
  const TemporaryFolder home;
  home.write("class/nested/lab/final (2)/Kernels.cu", kernels_with(right_body));
  home.write("class/nested/__MACOSX/lab/kernels.cu", "litter");
  home.write("class/nested/lab/final (2)/exercise.cpp", "#error not the learner's to give");
  home.write("class/own-header/kernels.cu", kernels_with("if (i < n) out[i] = RIGHT;"));
  home.write("class/own-header/kernels.hpp", "#define RIGHT 3 * in[i] + 7\n");
  home.write("class/no-tail.cu", kernels_with("if (i < n / 256 * 256) out[i] = 3 * in[i] + 7;"));
  home.write("class/racy.cu", kernels_with("__shared__ int s; if (i < n) { s = in[i]; "
                                           "out[i] = 3 * s + 7; }"));
  home.write("class/twice/a/kernels.cu", "");
  home.write("class/twice/b/kernels.cu", "");
  home.write("class/=1+1, \"x\" <&>/report.pdf", "");
  home.write("class/notes.txt", "");
  std::filesystem::create_directory(home / "class/linked");
  std::filesystem::create_symlink(scale_folder() + "/kernels.cu", home / "class/linked/kernels.cu");

  const Arguments options{"--seed",  "918273645", "--json",     "g.json",   "--csv",    "g.csv",
                          "--junit", "g.xml",     "--feedback", "feedback", "--verbose"};
  const Outcome run = grade(home, options);
  REQUIRE_MESSAGE(run.status == 1, run.err);
  const Rows rows = rows_of(contents(home / "g.json"));
  CHECK(rows.size() == 7);
  check_row(rows, "nested", "ok");
  check_row(rows, "own-header", "build-failed", "kernels.cu:5");
  check_row(rows, "no-tail", "wrong", "n=1001");
  check_row(rows, "racy", "wrong", "--check");
  check_row(rows, "twice", "ambiguous", "a/kernels.cu and b/kernels.cu");
  check_row(rows, "=1+1, \"x\" <&>", "missing", "kernels.cu");
  check_row(rows, "linked", "missing");
  CHECK(rows.at("nested").at("seconds").get<double>() > 0);
  CHECK(rows.at("racy").at("seconds").is_null());

  CHECK(run.out == Containing("7 submissions: 1 ok, 2 wrong, 2 missing, 1 ambiguous, 1 build-f"));
  CHECK(run.err == Containing("notes.txt is not graded"));
  CHECK(run.err == Containing("building 4 of 7: no-tail"));
  CHECK(contents(home / "g.csv") == Containing("\n\"'=1+1, \"\"x\"\" <&>\",missing,"));
  CHECK(contents(home / "g.xml") == Containing("=1+1, &quot;x&quot; &lt;&amp;&gt;"));

  CHECK(rows.at("no-tail").at("message").get<std::string>() == Containing("918273645"));
  const std::string feedback = contents(home / "feedback/no-tail.txt");
  CHECK(feedback == Containing("768"));
  CHECK(occurrences(feedback, "918273645") == 0);
  CHECK(contents(home / "feedback/own-header.txt") == Containing("'RIGHT' was not declared"));
  CHECK(occurrences(contents(home / "feedback/own-header.txt"), home.path()) == 0);

  // Three are built twice. The fourth fails, and then the starter is tried. The second time, only
  // what changed is compiled.
  CHECK(occurrences(run.err, "-c c/o/p/i/e/s/kernels.cu") == 8);
  home.write("class/no-tail.cu", kernels_with(right_body));
  CHECK(occurrences(grade(home, options).err, "-c c/o/p/i/e/s/kernels.cu") == 2);
  check_row(rows_of(contents(home / "g.json")), "no-tail", "ok");
}

TEST_CASE("a submission that crashes or hangs or eats memory does not stop the rest") {
  const TemporaryFolder home;
  home.write("class/crash.cu", kernels_with("out[i] = *(volatile int*)8;"));
  home.write("class/hang.cu", kernels_with("for (;;) asm volatile(\"\");"));
  home.write("class/last.cu", kernels_with(right_body));
  home.write("class/no-launch.cu", "");
  const Outcome run = grade(home, {"--no-check", "--timeout", "3", "--json", "-"});
  REQUIRE_MESSAGE(run.status == 1, run.err);
  const Rows rows = rows_of(run.out);
  check_row(rows, "crash", "fault");
  check_row(rows, "hang", "timeout");
  check_row(rows, "last", "ok");
  check_row(rows, "no-launch", "build-failed", "launch_scale");

  const TemporaryFolder other;
  other.write("class/greedy.cu", kernels_with("if (i == 0) { for (int m = 0; m < 1000; ++m) kept = "
                                              "memset(malloc(1 << 20), 1, 1 << 20); sleep(9); }",
                                              "#include <unistd.h>\nvoid* volatile kept;"));
  check_row(rows_of(grade(other, {"--no-check", "--memory-limit", "400", "--json", "-"}).out),
            "greedy", "fault", "used more than 400 MiB of memory");
}

TEST_CASE("a submission that hangs while it is loaded times out") {
  const TemporaryFolder home;
  home.write("class/early.cu",
             kernels_with(right_body, "#include <unistd.h>\nint never = pause();"));
  check_row(rows_of(grade(home, {"--timeout", "2", "--json", "-"}).out), "early", "timeout",
            "after 2 s");
}

TEST_CASE("no output of grading lands in a submission") {
  const TemporaryFolder home;
  const std::string work = kernels_with(right_body);
  home.write("class/one.cu", work);
  home.write("class/two/kernels.cu", work);
  for (const Arguments& options : {Arguments{"--csv", "class/one.cu"},
                                   {"--json", "./class/two/kernels.cu"},
                                   {"--feedback", "class/two"}}) {
    const Outcome run = grade(home, options);
    CHECK(run.status == 2);
    CHECK(run.err == Containing(options[1] + " is part of the submission"));
  }
  CHECK(contents(home / "class/one.cu") == work);
  CHECK(contents(home / "class/two/kernels.cu") == work);
}

TEST_CASE("an interrupt keeps the verdicts so far") {
  const TemporaryFolder home;
  home.write("class/a.cu", kernels_with(right_body));
  home.write("class/b.cu", kernels_with("for (;;) asm volatile(\"\");"));
  const std::string plugins =
      std::filesystem::path(executable()).parent_path() / "../tests/plugins";
  Process process({{executable(), "grade", "class", "--plugin", "scale", "--plugin-dir", plugins,
                    "--backend", "cpu", "--no-check", "--timeout", "600", "--json", "g.json",
                    "--csv", "g.csv", "--junit", "g.xml"},
                   home.path(),
                   {{"XDG_CACHE_HOME", home / "cache"}}});
  for (std::string progress; occurrences(progress, "running 2 of 2") == 0;) {
    REQUIRE_FALSE(process.wait_for(std::chrono::milliseconds(20)).has_value());
    read_available(process.err_descriptor(), progress);
  }
  kill(process.id(), SIGINT);
  CHECK(finish(process).status == 128 + SIGINT);
  const std::string json = contents(home / "g.json");
  CHECK(nlohmann::json::parse(json).at("partial") == true);
  CHECK(rows_of(json).size() == 1);
  check_row(rows_of(json), "a", "ok");
  CHECK(nlohmann::json::parse(json).at("not_graded").at(0).at("name") == "b");
  CHECK(contents(home / "g.csv") == Containing("\nb,not-graded,grading was interrupted"));
  CHECK(contents(home / "g.xml") == Containing("type=\"not-graded\""));
}

TEST_CASE("a broken compiler is nobody's verdict and a learner cannot fake one") {
  const TemporaryFolder home;
  home.write("class/one.cu", kernels_with(right_body));
  const std::string compiler = home.write("g++",
                                          "#!/bin/sh\ncase \"$*\" in *' -c '*) echo 'error: "
                                          "broken' >&2; exit 1;; esac\nexec g++ \"$@\"\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const Outcome broken = run_gpuhost(
      {"grade", "class", "--plugin", "scale", "--backend", "cpu", "--no-check", "--csv", "g.csv"},
      {home.path(), {{"GPUHOST_CXX", compiler}}});
  CHECK(broken.status == 3);
  CHECK(broken.err == Containing("nobody is graded"));
  CHECK(!std::filesystem::exists(home / "g.csv"));

  home.write("class/one.cu", "#error No space left on device\n");
  check_row(rows_of(grade(home, {"--no-check", "--json", "-"}).out), "one", "build-failed");
}

TEST_CASE("a compiler or a run that is killed once costs the learner nothing") {
  const TemporaryFolder home;
  const std::string kills_its_run =
      "#include <signal.h>\n#include <unistd.h>\nint once = unlink(\"" + home / "run" +
      "\") == 0 && kill(getppid(), SIGKILL);";
  home.write("class/one.cu", kernels_with(right_body, kills_its_run));
  home.write("run", "");
  const std::string compiler =
      home.write("g++", "#!/bin/sh\ncase \"$*\" in *kernels.cu*) rm " + home.write("build", "") +
                            " && echo 'g++: fatal error: Killed signal terminated program' && exit "
                            "1;; esac\nexec g++ \"$@\"\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const Outcome run = run_gpuhost({"grade", "class", "--plugin", "scale", "--backend", "cpu",
                                   "--no-check", "--confinement", "off"},
                                  {home.path(), {{"GPUHOST_CXX", compiler}}});
  CHECK_MESSAGE(run.status == 0, run.out << run.err);
  CHECK_FALSE(std::filesystem::exists(home / "build"));
  CHECK_FALSE(std::filesystem::exists(home / "run"));
}

TEST_CASE("a class is graded in the memory that its starter asks for") {
  const TemporaryFolder home;
  std::filesystem::copy(scale_folder(), home / "course");
  home.write("course/starter.mk", "MEMORY ?= managed\n");
  home.write("class/one/notes.txt", "");
  const Arguments command{"grade",     "class", "--plugin",   "./course",
                          "--backend", "cpu",   "--no-check", "--verbose"};
  CHECK(run_in(home, command).err == Containing("--host:memory managed"));

  if (!has_command("python3")) return;
  if (run_in(home, {"autograder", "lab.zip", "--plugin", "./course"}).status == 3) return;
  CHECK(run_command({"python3", "-m", "zipfile", "-l", home / "lab.zip"}).out ==
        Containing("exercise/starter.mk"));
}

TEST_CASE("a compiler that does not finish is stopped") {
  const TemporaryFolder home;
  home.write("class/slow.cu", kernels_with(right_body));
  check_row(rows_of(grade(home, {"--no-check", "--build-timeout", "0.01", "--json", "-"}).out),
            "slow", "build-failed", "the compiler took more than");
}

TEST_CASE("the limit on a compiler also holds for the second build that --check makes") {
  if (!has_sim() || !has_command("nvcc")) return skip("needs the simulator, and nvcc on PATH");
  const TemporaryFolder home;
  home.write("class/slow.cu", kernels_with(right_body));
  // Only that build has -Xcicc. It fails at first, so that all other builds get into the cache.
  const std::string nvcc =
      home.write("nvcc", "#!/bin/sh\ncase \"$*\" in *-Xcicc*kernels.cu*) [ -e " + home / "hang" +
                             " ] && sleep 60; exit 1;; esac\nexec nvcc \"$@\"\n");
  std::filesystem::permissions(nvcc, std::filesystem::perms::owner_all);
  const auto rows_with = [&](const std::string& limit) {
    return rows_of(run_gpuhost({"grade", "class", "--plugin", "scale", "--backend", "sim", "--json",
                                "-", "--confinement", "off", "--build-timeout", limit},
                               {home.path(), {{"GPUHOST_NVCC", nvcc}}})
                       .out);
  };
  check_row(rows_with("600"), "slow", "ok");
  home.write("hang", "");
  check_row(rows_with("2"), "slow", "build-failed", "the compiler took more than");
}

TEST_CASE("options replace the grading cases and a class that passes gives status 0") {
  const TemporaryFolder home;
  home.write("class/no-tail.cu", kernels_with("if (i < n / 256 * 256) out[i] = 3 * in[i] + 7;"));
  const Outcome run =
      run_gpuhost({"grade", "--n", "512", "--plugin=scale", "--no-check", "class", "--json", "-"},
                  {home.path()});
  CHECK_MESSAGE(run.status == 0, run.err);
  CHECK(rows_of(run.out).at("no-tail").at("cases").at(0).at("parameters").at("n") == 512);
}

TEST_CASE("each submission is in exactly one shard") {
  const TemporaryFolder home;
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    home.write(std::string("class/") + name + "/x", "");
  }
  std::string names;
  for (const char* shard : {"0/2", "1/2"}) {
    const Outcome run = grade(home, {"--no-check", "--shard", shard, "--json", "-"});
    for (const auto& row : rows_of(run.out)) names += row.first;
  }
  CHECK(names == "acebd");
}

TEST_CASE("the teacher's mistakes are not blamed on the class") {
  const TemporaryFolder home;
  std::filesystem::create_directory(home / "class");
  CHECK(grade(home, {}).err == Containing("holds no submission"));
  home.write("class/one.cu", kernels_with(right_body));
  const std::pair<Arguments, std::string> expectations[] = {
      {{"--n", "0"}, "--n"},
      {{"--sed", "1"}, "'--seed'"},
      {{"--shard", "2/2"}, "--shard"},
      {{"--", "--jobs", "1"}, "no option '--jobs'"},
      {{"--", "--backend", "sim"}, "--backend is given twice"},
      {{"--data=a.txt", "--csv", "a.txt"}, "overwrite an input"},
      {{"--csv", "no/g.csv"}, "no/g.csv"}};
  for (const auto& [options, message] : expectations) {
    const Outcome run = grade(home, options);
    CHECK(run.status == 2);
    CHECK(run.err == Containing(message));
    CHECK(run.out.empty());
  }

  home.write("all.cu", "// BEGIN SOLUTION\n// END SOLUTION\nGPUHOST_PLUGIN(\"all\", All)\n");
  const Outcome run = run_gpuhost({"grade", "class", "--plugin", "all.cu"}, {home.path()});
  CHECK(run.status == 2);
  CHECK(run.err == Containing("would replace its own verifier"));

  std::filesystem::copy(scale_folder(), home / "course");
  home.write("course/kernels.cu", contents(home / "course/kernels.cu") + "// END SOLUTION\n");
  const Outcome unpaired = run_in(home, {"grade", "class", "--plugin", "./course"});
  CHECK(unpaired.status == 2);
  CHECK(unpaired.err == Containing("has no // BEGIN SOLUTION before it"));
}
