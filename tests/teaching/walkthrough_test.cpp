// What every plugin under plugins/ promises to a learner.
#include "teaching.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

namespace walkthrough {

using namespace gpuhost;
using namespace gpuhost::testing;
using namespace teaching;
namespace fs = std::filesystem;

fs::path folder_of(const std::string& plugin) { return source_folder() + "/plugins/" + plugin; }

Arguments commands_in(const std::string& readme) {
  Arguments commands;
  bool is_in_block = false;
  for (const std::string_view line : split(readme, '\n')) {
    if (trim(line).starts_with("```")) is_in_block = trim(line) == "```sh";
    if (is_in_block && trim(line).starts_with("gpuhost ")) commands.emplace_back(trim(line));
  }
  return commands;
}

// Does the learner's work in every starter, by copying the solution.
void solve_starters(const fs::path& home, const std::string& plugin) {
  for (const auto& starter : fs::directory_iterator(home)) {
    if (!fs::exists(starter.path() / "Makefile")) continue;
    for (const auto& file : fs::recursive_directory_iterator(starter)) {
      const fs::path solution = folder_of(plugin) / file.path().lexically_relative(starter);
      if (!file.is_regular_file() || !fs::exists(solution)) continue;
      if (occurrences(contents(solution), "// BEGIN SOLUTION") == 0) continue;
      replace_file(file.path(), contents(solution));
    }
  }
}

void follow_readme(const std::string& plugin) {
  const TemporaryFolder home;
  const TemporaryFolder cache;
  for (const auto& file : fs::directory_iterator(folder_of(plugin))) {
    if (file.is_regular_file()) fs::copy(file, home.path());
  }
  const Arguments commands = commands_in(contents(folder_of(plugin) / "README.md"));
  if (commands.empty()) return skip("the README has no ```sh block with a gpuhost command");

  bool has_failed = false;
  Arguments left_out;
  for (const std::string& command : commands) {
    // With no GPU in sight, `auto` takes the CPU.
    const Finished run =
        run_program({{"sh", "-c", "gpuhost() { command \"$0\" \"$@\"; }; " + command, executable()},
                     home.path(),
                     {{"CUDA_VISIBLE_DEVICES", ""}, {"XDG_CACHE_HOME", cache.path()}}});
    const bool needs_extras = occurrences(command, " sass ") + occurrences(command, ".pdf") > 0 ||
                              (!has_sim() && occurrences(command, "bf16") > 0);
    if (run.status == 3 && needs_extras) {
      left_out.push_back(command + ": " + run.err);
      continue;
    }
    CHECK_MESSAGE(run.status == 0, command << "\n" << run.out << run.err);
    has_failed = has_failed || run.status != 0;
    solve_starters(home.path(), plugin);
  }
  if (!has_failed && !left_out.empty()) skip("the rest passed, but not " + join(left_out, "and "));
}

void grade_starter_and_solution(const std::string& plugin) {
  const TemporaryFolder home;
  fs::create_directory(home / "class");
  REQUIRE(run_gpuhost({"new", "solution", "--from", plugin}, {home / "class"}).status == 0);
  solve_starters(home / "class", plugin);
  REQUIRE(run_gpuhost({"new", "starter", "--from", plugin}, {home / "class"}).status == 0);

  for (const std::string& backend : backends()) {
    const Outcome run =
        run_gpuhost({"grade", "class", "--plugin", plugin, "--backend", backend, "--memory",
                     "device", "--no-check", "--csv", "-", "--feedback", "feedback"},
                    {home.path()});
    INFO(run.err);
    CHECK(run.out == Containing("\nsolution,ok,"));
    CHECK(run.out == Containing("\nstarter,wrong,"));
    const auto last_cells = split(split(run.out, '\n').at(1), ',');
    CHECK(last_cells.back() != "0");
    if (backend == "cpu") CHECK(last_cells.end()[-2] == last_cells.back());  // all of the points
    CHECK(contents(home / "feedback/starter.txt") == Containing("begin at "));
  }
}

}  // namespace walkthrough

#define WALKTHROUGH_TEST(plugin) \
  TEST_CASE("the commands in the README of " plugin " work") { walkthrough::follow_readme(plugin); }

#define STARTER_TEST(plugin)                                                   \
  TEST_CASE("the starter of " plugin " builds and fails until it is solved") { \
    walkthrough::grade_starter_and_solution(plugin);                           \
  }

#include "shipped_plugins.inc"
