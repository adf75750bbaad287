#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/recipes/own_headers.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/teach/commands.hpp"
#include "host/modules/teach/starters/kit.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/modules/teach/starters/submission.hpp"

#include <algorithm>

namespace gpuhost {
namespace {

// For gpuhost_add_plugin() alone: `gpuhost kit KIT SOURCE_FOLDER NAME KEYWORD word...`.
int run_kit(const Arguments& arguments) {
  if (arguments.size() < 3) throw InputError("`kit` is for gpuhost_add_plugin() to call");
  write_kit(parse_recipe({arguments.begin() + 2, arguments.end()}, arguments[1]), arguments[0],
            std::ranges::count(arguments, "NOT_SHIPPED") == 0);
  return exit_verified;
}

class TeachModule final : public Teacher {
 public:
  std::vector<Command> commands() const override {
    return {{"new", "NAME", "write a new exercise, or with --from a learner's starter", run_new},
            {"grade", "DIR", "build, run and judge a class's submissions", run_grade},
            {"autograder", "ZIP", "write an autograder for Gradescope", run_autograder},
            {"kit", "", "", run_kit}};
  }

  Recipe recipe_for(const Plugin& plugin) const override { return teaching_recipe(plugin); }

  Arguments find_files(const std::string& submission, const Recipe& recipe) const override {
    return find_learner_files(submission, recipe.learner_sources);
  }

  Arguments with_own_headers(const Recipe& recipe, const Arguments& files) const override {
    return gpuhost::with_own_headers(recipe, files);
  }

  std::string advice(const Recipe& recipe, const Arguments& learner_files) const override {
    return where_to_go_on(recipe, learner_files);
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::TeachModule)
