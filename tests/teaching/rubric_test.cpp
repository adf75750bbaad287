// The rubric's file, and the arithmetic of marks on made-up results.
#include "host/model/cases.hpp"
#include "host/modules/teach/marks/marking.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/testing.hpp>

#include <algorithm>
#include <array>
#include <random>

namespace {

using namespace gpuhost;
using gpuhost::testing::Containing;

Rubric rubric_of(const std::vector<std::string>& texts) {
  const PluginFacts plugin{.options = {{.name = "n"}},
                           .variants = {{.name = "naive"}, {.name = "tiled"}}};
  const TemporaryFolder folder;
  Rubric rubric;
  for (const std::string& text : texts) rubric.read(folder.write("r.ini", text), plugin);
  return rubric;
}

CaseResult timed_case(const std::string& variant, int n, double seconds) {
  return {.variant = variant,
          .backend = "sim",
          .emulated = true,

          .problem = {{"n", n}},
          .seconds = {.median = seconds, .samples = {seconds}},
          .bytes = static_cast<std::size_t>(n),
          .techniques = {{"uses shared memory", Technique::State::met}},
          .estimated = true};
}

Solution solution_of_four_cases() {
  Solution solution;
  for (const char* variant : {"naive", "tiled"}) {
    for (const int n : {1, 1024}) solution.cases.push_back(timed_case(variant, n, n * 1e-6));
  }
  solution.checked_cases = solution.cases;
  return solution;
}

double score_of(const std::vector<Mark>& marks, const std::string& variant) {
  double sum = 0;
  for (const Mark& mark : marks) sum += mark.variant == variant ? mark.score : 0;
  return sum;
}

}  // namespace

TEST_CASE("a teacher's rubric wins over all that the exercise's says") {
  const Rubric rubric =
      rubric_of({"result = 7\n[tiled]\nresult = 9\nspeed = 6\n[case n=1]\nweight = 3\n",
                 "\xEF\xBB\xBF# no points for speed\r\nSpeed = 0  ; this term\r\n[case n=2^10 "
                 "variant=naive]\r\nweight=.5"});
  CHECK(rubric.points_of("naive").result == 7);
  CHECK(rubric.points_of("tiled").result == 9);
  CHECK(rubric.points_of("tiled").speed == 0);
  CHECK(rubric.weight_of(timed_case("naive", 1, 0)) == 3);
  CHECK(rubric.weight_of(timed_case("naive", 1024, 0)) == 0.5);
  CHECK(rubric.weight_of(timed_case("tiled", 1024, 0)) == 1);
}

TEST_CASE("a mistake in a rubric is named") {
  const std::pair<std::string, std::string> expectations[] = {
      {"sped = 1", "did you mean 'speed'?"},
      {"[tile]\nspeed = 1", "did you mean 'tiled'?"},
      {"speed = 2,5", "speed is '2,5'"},
      {"", "sets nothing"},
      {"speed = -1", "from 0 to"},
      {"speed = nan", "from 0 to"},
      {"speed =", "speed is ''"},
      {"\nspeed: 1", "r.ini:2"},
      {"speed = 1\nspeed = 2", "r.ini:2: duplicate"},
      {"zero-speed = 1", "must be less than zero-speed"},
      {"[case m=1]\nweight = 1", "no parameter 'm'"},
      {"[case n = 1]\nweight = 1", "no spaces at '='"},
      {"[case n=1]\nresult = 1", "use weight"},
      {std::string(70'000, '#'), "r.ini"}};
  for (const auto& [text, message] : expectations) {
    std::string said;
    try {
      rubric_of({text});
    } catch (const InputError& error) {
      said = error.what();
    }
    CHECK(said == Containing(message));
  }
}

TEST_CASE("speed falls in a straight line between its two multiples of the solution's time") {
  const Rubric rubric = rubric_of(
      {"result = 0\ncheck = 0\ntechniques = 0\nspeed = 8\nfull-speed = 2\nzero-speed = 6"});
  const Solution solution = solution_of_four_cases();
  for (const auto& [multiple, score] :
       {std::pair{0.5, 8.0}, {2, 8}, {3, 6}, {5.5, 1}, {6, 0}, {90, 0}}) {
    Judgement judgement{.cases = solution.cases};
    judgement.cases[0].seconds.median = 1;  // not the largest case
    judgement.cases[1].seconds.median *= multiple;
    CHECK(score_of(marks_for(judgement, solution, rubric), "naive") == score);
  }
}

TEST_CASE("each further failure lowers only its own variant's score and never the most points") {
  const Solution solution = solution_of_four_cases();
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    Judgement judgement{.cases = solution.cases, .checked_cases = solution.checked_cases};
    std::vector<Mark> before = marks_for(judgement, solution, {});
    REQUIRE(score_of(before, "naive") == 25);
    for (int step = 0; step < 4; ++step) {
      CaseResult& result =
          (random() % 2 == 0 ? judgement.cases : judgement.checked_cases)[random() % 4];
      if (result.status != Status::ok) continue;
      fail(result,
           std::array{Status::wrong, Status::fault, Status::timeout, Status::skipped}[random() % 4],
           "no");
      const std::vector<Mark> after = marks_for(judgement, solution, {});
      const std::string other = result.variant == "naive" ? "tiled" : "naive";
      CHECK(score_of(after, result.variant) <= score_of(before, result.variant));
      CHECK(score_of(after, result.variant) < 25);
      CHECK(score_of(after, other) == score_of(before, other));
      CHECK(Grade{{}, {}, {}, {}, true, after}.max_score() == 50);
      before = after;
    }
  }
}

TEST_CASE("work that ran only on cpu earns no unchecked part that the class is marked on") {
  const Solution solution = solution_of_four_cases();
  Judgement judgement{.cases = solution.cases, .checked_cases = solution.checked_cases};
  for (CaseResult& result : judgement.cases) {
    result.backend = "cpu";
    result.estimated = false;
    result.techniques[0].state = Technique::State::unchecked;
  }
  const std::vector<Mark> marks = marks_for(judgement, solution, {});
  CHECK(score_of(marks, "naive") == 14);
  CHECK(std::ranges::count(marks, true, &Mark::is_unchecked) == 4);
}

TEST_CASE("a technique that the simulator cannot see in the solution is asked of nobody") {
  Solution solution = solution_of_four_cases();
  for (CaseResult& due : solution.cases) due.techniques[0].state = Technique::State::unchecked;
  const Judgement judgement{.cases = solution.cases, .checked_cases = solution.checked_cases};
  for (const Mark& mark : marks_for(judgement, solution, {})) CHECK(mark.score == mark.max_score);
}
