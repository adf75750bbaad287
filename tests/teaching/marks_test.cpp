// The points of real submissions. `pair` gives 20 for a result, 5 for --check, 10 for the technique
// of `staged` and 4 for speed, and its case of one element weighs a fifth of the result.
#include "grading.hpp"

namespace {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;

nlohmann::json mark_of(const nlohmann::json& row, const std::string& variant,
                       const std::string& part) {
  for (const auto& mark : row.at("marks")) {
    if (mark.at("variant") == variant && mark.at("part") == part) return mark;
  }
  FAIL("no mark for " << variant << " " << part);
  return {};
}

std::string on_the_host(const std::string& besides) {
  return pair_with({{first_line, first_line + "\n#include <vector>\n__global__ void idle() {}"},
                    {plain_launch, R"(std::vector<int> v(n);
    cudaMemcpy(v.data(), in, 4 * n, cudaMemcpyDeviceToHost);
    for (int& x : v) x *= 2;
    cudaMemcpy(out, v.data(), 4 * n, cudaMemcpyHostToDevice);)" +
                                       besides}});
}

}  // namespace

TEST_CASE("one wrong kernel costs only its own points") {
#ifdef __SANITIZE_ADDRESS__
  return skip("a sanitized worker needs more than this test's memory limit");
#endif
  const TemporaryFolder home;
  home.write("class/right.cu", pair_with());
  home.write("class/tail.cu", pair_with({{"if (i < n)", "if (i < n && i < 20000)"}}));
  home.write("class/hang.cu", pair_with({{plain_store, "for (;;) asm volatile(\"\");"}}));
  home.write("class/greedy.cu",
             pair_with({{first_line, first_line + "\n#include <unistd.h>\nvoid* volatile kept;"},
                        {plain_launch,
                         "for (int m = 0; m < 700; ++m) kept = memset(malloc(1 << 20), 1, 1 << "
                         "20); sleep(9);"}}));
  home.write("class/nothing/notes.txt", "");
  const Outcome run =
      grade_pair(home, "cpu",
                 {"--timeout", "3", "--memory-limit", "400", "--json", "g.json", "--csv", "g.csv"});
  REQUIRE_MESSAGE(run.status == 1, run.err);
  const Rows rows = rows_of(contents(home / "g.json"));
  check_row(rows, "hang", "timeout");
  check_row(rows, "greedy", "fault", "400 MiB");
  for (const auto& [name, score] : std::map<std::string, double>{
           {"right", 50}, {"tail", 34}, {"hang", 25}, {"greedy", 25}, {"nothing", 0}}) {
    CHECK_MESSAGE(rows.at(name).at("score") == score, name);
    CHECK(rows.at(name).at("max_score") == 50);  // without the technique and the speed
  }
  CHECK(mark_of(rows.at("right"), "staged", "technique").at("unchecked") == true);
  CHECK(run.out == Containing("left out of the score: techniques and speed"));
  CHECK(contents(home / "g.csv") == Containing(",34,50\n"));
}

TEST_CASE("the simulator marks techniques and speed and the feedback says where the points went") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  home.write("secret.cu", std::string(40, '\n') + "the teacher's own line\n");
  // `plain` is slow, and `staged` is `plain` again. A #line must not get another file quoted.
  home.write(
      "class/ada.cu",
      pair_with(
          {{plain_store, "if (i < n) atomicExch(&out[i], 0);\n__syncthreads();\n#line 41 \"" +
                             home / "secret.cu" +
                             "\"\nfor (int k = 0; k < 40 && i < n; ++k) atomicAdd(&total, 1);\n" +
                             plain_store},
           {first_line,
            first_line +
                "\n__device__ float total;\n__global__ void bare(const int* in, int* out, int n) {"
                "const int j = blockIdx.x * 64 + threadIdx.x; if (j < n) out[j] = 2 * in[j]; }"},
           {"staged<<<", "bare<<<"}}));
  home.write("class/bob.cu", pair_with({{"__syncthreads();", "__syncwarp();"}}));
  home.write("class/eve.cu", pair_with());
  const Outcome run = grade_pair(home, "sim",
                                 {"--seed", "918273645", "--json", "g.json", "--feedback",
                                  "feedback", "--report", "class.md"});
  REQUIRE_MESSAGE(run.status == 1, run.err);
  const Rows rows = rows_of(contents(home / "g.json"));
  CHECK(rows.at("eve").at("score") == 68);
  CHECK(rows.at("eve").at("max_score") == 68);
  CHECK(mark_of(rows.at("eve"), "plain", "speed").at("remark").get<std::string>() ==
        Containing("1.00x"));
  CHECK(rows.at("ada").at("score") == 50);
  CHECK(mark_of(rows.at("ada"), "plain", "speed").at("score") == 0);
  CHECK(mark_of(rows.at("ada"), "staged", "technique").at("score") == 0);
  CHECK(mark_of(rows.at("bob"), "staged", "check").at("score") == 0);
  CHECK(mark_of(rows.at("bob"), "plain", "check").at("score") == 5);

  const std::string ada = contents(home / "feedback/ada.txt");
  CHECK(ada == Containing("Score:      50 of 68"));
  CHECK(ada == Containing("0 of 10  uses shared memory: missed"));
  CHECK(ada == Containing("go to one address"));
  CHECK(ada != Containing("the teacher's own line"));
  CHECK(contents(home / "feedback/bob.txt") == Containing("write at bob.cu:15"));
  const std::string report = contents(home / "class.md");
  CHECK(report == Containing("the highest is 68"));
  CHECK(report == Containing("| 1 | staged: the result is right, but the task also requires 'uses "
                             "shared memory' | ada |"));
}

TEST_CASE("the reason for a grade is in the first variant that fails, whatever its case") {
  const TemporaryFolder home;
  home.write("class/ada.cu",
             pair_with({{"if (i < n)", "if (i < n && i < 20000)"}, {"2 * tile", "3 * tile"}}));
  const Rows rows = rows_of(grade_pair(home, "cpu", {"--no-check", "--json", "-"}).out);
  check_row(rows, "ada", "wrong", "plain (n=20001");
}

TEST_CASE("a kernel that the simulator cannot run costs only its own points") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  home.write("class/ada.cu",
             pair_with({{plain_store, R"(asm volatile("mov.u32 %0, %%pm0;" : "=r"(out[0]));)"}}));
  const Rows rows = rows_of(grade_pair(home, "sim", {"--no-check", "--json", "-"}).out);
  check_row(rows, "ada", "fault", "pm0");
  CHECK(rows.at("ada").at("score") == 34);
}

TEST_CASE("on a GPU times are real and work that the simulator cannot run is pointed out") {
  if (!has_gpu()) return skip("needs a GPU");
  const TemporaryFolder home;
  const std::string reads_a_counter =
      R"(int count; asm volatile("mov.u32 %0, %%pm0;" : "=r"(count));)";
  home.write("class/ada.cu", pair_with({{plain_store, reads_a_counter + plain_store}}));
  home.write("class/bob.cu", pair_with());
  const Outcome run = grade_pair(home, "auto", {"--json", "-"});
  INFO(run.err);
  CHECK(nlohmann::json::parse(run.out).at("emulated") == false);
  CHECK(run.err == Containing("the simulator cannot run the work of ada"));
  CHECK(occurrences(run.err, "the simulator cannot run the work of") == 1);
}

TEST_CASE("grading again runs only what has changed and a new rubric runs nothing") {
  const TemporaryFolder home;
  home.write("class/ada/kernels.cu", pair_with({{first_line, first_line + "\n#include \"two.h\""},
                                                {"2 * in[i]", "TWO * in[i]"}}));
  home.write("class/ada/two.h", "#define TWO 3\n");
  home.write("class/bob.cu", pair_with());
  home.write("data.txt", "1");
  const auto runs_and_scores = [&](Arguments options) {
    options.insert(options.end(), {"--no-check", "--input", "data.txt", "--json", "-"});
    const Outcome run = grade_pair(home, "cpu", options);
    INFO(run.err);
    const Rows rows = rows_of(run.out);
    return std::vector<double>{static_cast<double>(occurrences(run.err, "running ")),
                               rows.at("ada").at("score"), rows.at("bob").at("score")};
  };
  using Figures = std::vector<double>;
  CHECK(runs_and_scores({}) == Figures{2, 20, 40});
  CHECK(runs_and_scores({"--rubric", home.write("r.ini", "[staged]\nresult = 1.5\n")}) ==
        Figures{0, 1.5, 21.5});
  home.write("class/ada/two.h", "#define TWO 2\n");
  CHECK(runs_and_scores({}) == Figures{1, 40, 40});
  CHECK(runs_and_scores({"--again"})[0] == 2);
  CHECK(runs_and_scores({"--seed", "2"})[0] == 2);
  home.write("data.txt", "22");
  CHECK(runs_and_scores({})[0] == 2);
}

TEST_CASE("outputs that the host has worked out earn nothing") {
  const TemporaryFolder home;
  home.write("class/none.cu", on_the_host(""));
  home.write("class/idle.cu", on_the_host("idle<<<1, 1>>>();"));
  home.write(
      "class/cleared.cu",
      pair_with({{plain_launch, "int zero = 0; cudaMemcpy(out, &zero, 4, cudaMemcpyHostToDevice);" +
                                    plain_launch}}));
  for (const std::string& backend : all_backends()) {
    INFO(backend);
    const Rows rows = rows_of(grade_pair(home, backend, {"--no-check", "--json", "-"}).out);
    check_row(rows, "none", "wrong", "no kernel was launched");
    check_row(rows, "idle", "wrong", "the host wrote 'out'");
    check_row(rows, "cleared", "ok");
    CHECK(mark_of(rows.at("idle"), "plain", "result").at("score") == 0);
    CHECK(mark_of(rows.at("idle"), "staged", "result").at("score") == 20);
  }
}

TEST_CASE("a sealed exercise keeps its own sources from a learner") {
  const TemporaryFolder home;
  const std::string call = "double_serially(in, out, n);";
  const std::pair<std::string, std::string> expectations[] = {
      {"void double_serially(const int*, int*, int);", "uses the exercise's own double_serially"},
      {"#include \"reference.hpp\"", "it includes reference.hpp"},
      {"#include \"" + pair_folder() + "/reference.cpp\"", "it includes reference.cpp"}};
  for (const auto& [line, message] : expectations) {
    const std::string file = home.write(
        "kernels.cu", pair_with({{first_line, first_line + "\n" + line}, {plain_launch, call}}));
    const bool needs_source = line.ends_with("hpp\"");  // a kit has no such header
    const Outcome run =
        run_exercise(needs_source ? pair_folder() : "pair", "cpu", {"--with", file});
    CHECK(run.status == 3);
    CHECK(run.err == Containing(message));
  }
}

TEST_CASE("Gradescope gets a test for each part and the roster gets the scaled score") {
  const TemporaryFolder home;
  home.write("class/lovelaceada_1815_27_kernels.cu",
             pair_with({{"if (i < n)", "if (i < n && i < 20000)"}}));
  home.write("export.csv",
             "Student,ID,SIS Login ID,Section,Lab (7)\n    Points Possible,,,,10\n"
             "\"Lovelace, Ada\",1815,ada,A,\n\"Babbage, Charles\",1791,cb,A,\n");
  const Outcome run =
      grade_pair(home, "cpu",
                 {"--gradescope", "results.json", "--roster", "export.csv", "--gradebook",
                  "filled.csv", "--host:assignment", "Lab", "--assignment", "3"});
  REQUIRE_MESSAGE(run.status == 1, run.err);
  CHECK(contents(home / "filled.csv") == Containing("1815,ada,A,6.8"));
  CHECK(run.err == Containing("no submission from Babbage, Charles"));

  const auto results = nlohmann::json::parse(contents(home / "results.json"));
  CHECK(results.at("score") == 34);
  CHECK(results.at("leaderboard").at(0).at("value") == 34);
  CHECK(results.at("tests").size() == 7);
  const auto first = results.at("tests").at(0);
  CHECK(first.at("name") == "plain: result");
  CHECK(first.at("score") == 4);
  CHECK(first.at("status") == "failed");
  // The plugin's own --assignment has reached it.
  CHECK(first.at("output").get<std::string>() == Containing("assignment=3): wrong"));

  home.write("class/babbagecharles_1791_28_kernels.cu", "");
  for (const auto& [options, message] :
       {std::pair<Arguments, std::string>{{"--gradescope", "r.json"}, "here are 2 submissions"},
        {{"--roster", "export.csv"}, "give both --roster"},
        {{"--roster", "export.csv", "--gradebook", "export.csv"}, "overwrite an input"},
        {{"--rubric", home.write("r.ini", "[case n=7]\nweight = 2\n")}, "fits no grading case"},
        {{"--report", "class.doc"}, "use .pdf, .html or .md"}}) {
    const Outcome refused = grade_pair(home, "cpu", options);
    CHECK(refused.status == 2);
    CHECK(refused.err == Containing(message));
  }
}

TEST_CASE("the autograder's zip grades where it is unpacked") {
  if (!has_command("python3")) return skip("needs Python, to unpack the zip");
  const TemporaryFolder home;
  home.write("data/in.txt", "1");
  Arguments command{
      "autograder",  "lab.zip",      "--plugin", "pair",      "--backend",
      "cpu",         "--no-check",   "--seed",   "918273645", "--input",
      "data/in.txt", "--allow-read", "data",     "--rubric",  home.write("r.ini", "result = 3\n")};
#ifdef __SANITIZE_ADDRESS__
  command.push_back("--memory-limit=4096");  // a sanitized worker needs more than Gradescope has
#endif
  const Outcome written = run_in(home, command);
  if (written.status == 3 && occurrences(written.err, "libarchive") > 0) {
    return skip("needs libarchive");
  }
  REQUIRE_MESSAGE(written.status == 0, written.err);
  std::filesystem::remove_all(home / "data");
  home.write("submission/lab/mine.cu", pair_with({{"2 * in[i]", "3 * in[i]"}}));
  // setup.sh installs packages as root, so only its chmod is repeated here.
  const std::string script = R"(python3 -m zipfile -e lab.zip source
grep ^chmod source/setup.sh | source=source bash
sed "s,/autograder/,$PWD/,g" source/run_autograder >run
mkdir results
bash run)";
  const Outcome run = run_command({"bash", "-ec", script}, {home.path()});

  REQUIRE_MESSAGE(run.status == 0, run.out << run.err);
  const std::string results = contents(home / "results/results.json");
  CHECK(nlohmann::json::parse(results).at("score") == 3);
  CHECK(results != Containing("918273645"));
  CHECK(contents(home / "run") == Containing("--host:allow-read data"));
}
