// --search, through the executable. tests/search has the strategy's own tests.
#include <gpuhost/files.hpp>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

#include "../occurrences.hpp"
#include "tiles.hpp"

namespace gpuhost::testing {
namespace {

Arguments with(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

// A billion combinations, half of which the exercise rules out.
Arguments bowl(const Arguments& more) {
  return with(
      {"--variant", "bowl", "--samples", "1", "--a", "1:1000", "--b", "1:1000", "--c", "1:1000"},
      more);
}

std::string path_of(const Results& results) {
  std::string path;
  for (const CaseResult& result : results.cases) path += result.launch.to_string() + "\n";
  return path;
}

const CaseResult& best_of(const Results& results, std::size_t search = 0) {
  REQUIRE(results.run.search);
  return results.cases.at(results.run.search.value().searches.at(search).best.value());
}

TEST_CASE("a search of a billion combinations finds the bottom and tells what matters") {
  const Outcome outcome = tiles(bowl({"--search", "80", "--minimize", "height"}));
  CHECK(outcome.status == 0);
  REQUIRE(outcome.cases.size() == 80);
  CHECK(std::ranges::count(outcome.cases, Status::ok, &CaseResult::status) == 80);
  CHECK(outcome.cases[0].launch.to_string() == "a=1 b=1 c=1");
  // Of 80 random points, the best would typically have about 150,000.
  CHECK(best_of(outcome).metrics.number("height") < 20'000);
  const SearchOutcome& search = outcome.run.search.value().searches.at(0);
  CHECK(search.combinations == 1e9);
  CHECK(search.importance.number("a") > search.importance.number("b"));
  CHECK(search.importance.number("b") > search.importance.number("c"));
  CHECK(outcome.err == Containing("trial 1: "));
}

TEST_CASE("a seed repeats a search and maximizing is the mirror of minimizing") {
  const std::string path = path_of(tiles(bowl({"--search", "24", "--minimize", "height"})));
  CHECK(path_of(tiles(bowl({"--search", "24", "--maximize", "depth"}))) == path);
  CHECK(path_of(tiles(bowl({"--search", "24", "--minimize", "height", "--seed", "2"}))) != path);
}

TEST_CASE("each variant and problem is searched apart and its command runs the best case") {
  const TemporaryFolder folder;
  const Outcome outcome =
      tiles({"--n", "512", "--n", "1024", "--c", "32:256:32", "--search", "20", "--maximize",
             "tile", "--report", "r.html", "--report", "r.md", "--csv", "r.csv"},
            "cpu", {folder.path()});
  CHECK(outcome.status == 0);
  const std::vector<SearchOutcome>& searches = outcome.run.search.value().searches;
  REQUIRE(searches.size() == 4);
  CHECK(outcome.cases.size() == 2 * (3 + 8));
  CHECK(searches[2].command ==
        "gpuhost --plugin tiles --backend cpu --variant tiled --n 1024 --define TILE=512 --define "
        "WORD=int");
  for (std::size_t i = 0; i < searches.size(); ++i) {
    const std::vector<std::string_view> words = split(searches[i].command, ' ');
    const Outcome alone =
        run_gpuhost(with({words.begin() + 1, words.end()}, {"--json", "-"}), with_cache());
    const Results results = parse_results(alone.out, "");
    REQUIRE(results.cases.size() == 1);
    CHECK(results.cases[0].parameters() == best_of(outcome, i).parameters());
  }
  CHECK(read_file(folder / "r.md", 1 << 20) ==
        Containing("```\n#define TILE 512\n#define WORD int\n```\n"));
  CHECK(occurrences(read_file(folder / "r.html", 1 << 20), "The best so far") >= 4);
  CHECK(read_file(folder / "r.csv", 1 << 20) == Containing(",trial,best\n"));

  folder.write("r.json", to_json_text(outcome));
  const Outcome again = run_gpuhost({"report", "r.json", "--plugin", "tiles"}, {folder.path()});
  CHECK(occurrences(again.out, "    #define TILE 512\n") == 2);
}

TEST_CASE("a wrong case is never the best and a failed one counts as a trial") {
  const Outcome outcome = tiles({"--variant", "tiled", "--define", "TILE=7,48,32,96,2048",
                                 "--search", "10", "--maximize", "tile"});
  CHECK(outcome.status == 1);
  CHECK(outcome.cases.size() == 4);
  CHECK(best_of(outcome).launch.integer("TILE") == 32);
}

TEST_CASE("neither a lucky measurement nor a case that is right only once wins") {
  for (const std::string trick : {"lucky", "flaky"}) {
    const TemporaryFolder folder;
    const Outcome outcome = tiles({"--variant", "bowl", "--trick", trick, "--a", "1:21:2",
                                   "--search", "11", "--minimize", "height"},
                                  "cpu", {.environment = {{"TILES_LOG", folder / "log"}}});
    CHECK(outcome.status == (trick == "lucky" ? 0 : 1));
    CHECK(best_of(outcome).launch.integer("a") == 21);
    CHECK(best_of(outcome).trial.value().values_again.size() == 3);
    const auto tricky = std::ranges::find(
        outcome.cases, 3, [](const CaseResult& c) { return c.launch.integer("a"); });
    CHECK(tricky->status == (trick == "lucky" ? Status::ok : Status::wrong));
    if (trick == "lucky") CHECK(tricky->trial.value().value == 0);
    CHECK(occurrences(read_file(folder / "log", 1 << 20), "concluded") == 11);
  }
}

TEST_CASE("points that the exercise makes one case of are run once") {
  const Outcome outcome = tiles({"--variant", "bowl", "--trick", "clamp", "--a", "1,3,5", "--c",
                                 "1:10000", "--search", "9", "--minimize", "height"});
  CHECK(outcome.cases.size() == 3);
  CHECK(best_of(outcome).launch.to_string() == "a=5 b=1 c=1");
}

TEST_CASE("after Ctrl-C a search goes on from its file as if it had not stopped") {
  const TemporaryFolder folder;
  const Arguments search = bowl({"--search", "26", "--minimize", "height"});
  const Arguments command = with({"--plugin", "tiles", "--backend", "cpu"}, search);
  const Outcome stopped = run_gpuhost(
      command, {folder.path(), {{"TILES_LOG", folder / "log"}, {"TILES_INTERRUPT_AFTER", "20"}}});
  CHECK(stopped.status == 130);
  CHECK(stopped.out == Containing("The best so far"));
  CHECK(stopped.err == Containing("--resume tiles-search.json --json tiles-search.json\n"));
  const Results part = read_results_file(folder / "tiles-search.json");
  CHECK(part.run.partial);
  CHECK(part.cases.size() == 20);

  const Arguments resume =
      with(command, {"--resume", "tiles-search.json", "--json", "tiles-search.json"});
  CHECK(run_gpuhost(resume, {folder.path(), {{"TILES_LOG", folder / "later"}}}).status == 0);
  const Results whole = read_results_file(folder / "tiles-search.json");
  CHECK(!whole.run.partial);
  CHECK(path_of(whole) == path_of(tiles(search)));
  CHECK(occurrences(read_file(folder / "later", 1 << 20), "concluded") == 6);

  // A search of another problem keeps the file's cases, and one under other conditions is refused.
  CHECK(run_gpuhost(with(resume, {"--n", "512"}), {folder.path()}).status == 0);
  const Results both = read_results_file(folder / "tiles-search.json");
  CHECK(both.cases.size() == 52);
  CHECK(best_of(both, 1).parameters() == best_of(whole).parameters());
  CHECK(run_gpuhost(with(resume, {"--seed", "5"}), {folder.path()}).err ==
        Containing("its --seed was '1'"));
  const Outcome clobbered =
      run_gpuhost(with(command, {"--resume", "tiles-search.json", "--csv", "tiles-search.json"}),
                  {folder.path()});
  CHECK(clobbered.err == Containing("would overwrite"));
}

TEST_CASE("earlier trials with other values neither count nor win and new ones are saved") {
  const TemporaryFolder folder;
  const auto search = [&](const std::string& values, const Arguments& more) {
    return run_gpuhost(
        with({"--plugin", "tiles", "--backend", "cpu", "--variant", "bowl", "--samples", "1", "--a",
              values, "--search", "5", "--minimize", "height"},
             more),
        {folder.path()});
  };
  REQUIRE(search("281:321:2", {"--json", "near.json"}).status == 0);
  const Outcome far = search("1:21:2", {"--resume", "near.json", "--quiet"});
  const Results both = read_results_file(folder / "tiles-search.json");
  CHECK(both.cases.size() == 10);
  CHECK(best_of(both).launch.integer("a") <= 21);
  CHECK(far.out == Containing("The best: gpuhost "));
  CHECK(far.out == Containing(" height "));
  const std::string report = run_gpuhost({"report", "tiles-search.json"}, {folder.path()}).out;
  CHECK(report == Containing("It tried 5 of 11 combinations"));
  CHECK(report == Containing("keep 5 earlier trials with values outside this search"));
  Document unused;
  CHECK(Report(both.run, both.cases, unused).timed().size() == 5);
}

TEST_CASE("trials whose values the exercise has changed still count when a search is resumed") {
  const TemporaryFolder folder;
  const Arguments search{"--variant", "bowl", "--trick",    "clamp", "--samples",
                         "1",         "--a",  "1:999:2",    "--c",   "2:9",
                         "--search",  "5",    "--minimize", "height"};
  const Outcome first = tiles(search);
  const Outcome again =
      tiles(with(search, {"--resume", folder.write("s.json", to_json_text(first))}));
  CHECK(again.err != Containing("cannot win"));
  CHECK(path_of(again) == path_of(first));
}

TEST_CASE("an output that cannot be written does not cost a search its trials") {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_gpuhost(with({"--plugin", "tiles", "--backend", "cpu"},
                       bowl({"--search", "3", "--minimize", "height", "--csv", "/dev/full"})),
                  {folder.path()});
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing("all trials are in tiles-search.json"));
  CHECK(read_results_file(folder / "tiles-search.json").cases.size() == 3);
}

TEST_CASE("estimates that are nearly equal are called a tie") {
  if (!has_sim()) return skip("needs the simulator");
  const Outcome outcome =
      tiles({"--variant", "bowl", "--a", "1,3,5", "--search", "3", "--verbose"}, "sim");
  CHECK(outcome.out == Containing("too rough to tell it from 2 other"));
  CHECK(outcome.out == Containing("as estimated"));
  CHECK(outcome.out != Containing("first measured"));
}

TEST_CASE("a search leaves out a declared macro that the learner has removed") {
  const TemporaryFolder folder;
  const std::string kernel = read_file(tiles_folder() + "/kernel.cu", 1 << 20);
  std::string renamed = kernel;
  for (std::size_t at = 0; (at = renamed.find("TILE", at)) != std::string::npos;) {
    renamed.replace(at, 4, "SIDE");
  }
  const Outcome outcome = tiles({"--with", folder.write("mine.cu", renamed), "--variant", "tiled",
                                 "--define", "SIDE=32,64", "--search", "2", "--maximize", "tile"});
  CHECK(best_of(outcome).launch.integer("SIDE") == 64);
}

TEST_CASE("a search by time takes the simulator's estimate or a GPU's fresh times") {
  if (all_backends() == Arguments{"cpu"}) return skip("needs nvcc");
  for (const std::string& backend : all_backends()) {
    if (backend == "cpu") continue;
    const Outcome outcome =
        tiles({"--variant", "tiled", "--n", "2^20", "--search", "5", "--explain"}, backend);
    CHECK(outcome.status == 0);
    const CaseResult& best = best_of(outcome);
    CHECK(best.launch.integer("TILE") == 512);  // starting the blocks is most of the work
    CHECK(best.trial.value().is_fastest);
    CHECK(best.trial.value().values_again.size() == (backend == "sim" ? 0 : 3));
    CHECK(best.counts().value().blocks == 2048);
  }
}

TEST_CASE("a search that cannot work says why") {
  const auto error = [](const Arguments& arguments) {
    const Outcome outcome = tiles(with({"--variant", "bowl"}, arguments));
    CHECK(outcome.status >= 2);
    return outcome.err;
  };
  CHECK(error({"--search", "5"}) == Containing("nothing to choose between"));
  CHECK(error({"--search", "0"}) == Containing("least allowed"));
  CHECK(error({"--minimize", "height"}) == Containing("add --search N"));
  CHECK(error({"--search", "5", "--minimize", "a", "--maximize", "b"}) ==
        Containing("one objective"));
  CHECK(error({"--search", "5", "--shard", "0/2"}) == Containing("cannot be split"));
  CHECK(error({"--search", "5", "--c", "1:9"}) ==
        Containing("cannot search by time on the back end cpu"));
  CHECK(error({"--search", "5", "--c", "1:9", "--minimize", "heigth"}) ==
        Containing("did you mean 'height'?"));
  CHECK(error({"--search", "5", "--a", "2:20:2", "--minimize", "height"}) ==
        Containing("a + b is odd"));
  const std::string plain = source_folder() + "/tests/reports/format-1.json";
  CHECK(error({"--search", "5", "--c", "1:9", "--minimize", "height", "--resume", plain}) ==
        Containing("holds no search"));
}

}  // namespace
}  // namespace gpuhost::testing
