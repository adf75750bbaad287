#include "host/modules/teach/grade_arguments.hpp"

#include "host/cli/run_options.hpp"
#include "host/driver/queries.hpp"
#include "host/model/backend_kind.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/teach/starters/kit.hpp"
#include "host/modules/teach/starters/starter.hpp"
#include "host/modules/teach/starters/submission.hpp"
#include "host/system/installation.hpp"
#include "host/system/machine.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {

namespace fs = std::filesystem;

namespace {

bool may_hold_work(const std::string& word) {
  std::error_code ignored;
  return fs::is_directory(word, ignored) || (is_archive(word) && fs::exists(word, ignored));
}

constexpr double default_build_seconds = 120;

void require_own_verifier(const Recipe& recipe) {
  for (const std::string& file : recipe.learner_sources) {
    if (line_of_call(read_source(recipe.path_of(file)), "GPUHOST_PLUGIN") == 0) continue;
    throw InputError(file + " holds both the learner's part and the exercise, so a submission " +
                     "would replace its own verifier; move the kernels to a file of their own");
  }
}

// Only the runs know which of their arguments name files, so every file among them counts. So do
// those that the exercise's own cases name.
Arguments input_files(const GivenOptions& given, const Arguments& for_runs,
                      const PluginFacts& facts) {
  Arguments words = values_among(for_runs);
  for (const auto* presets : {&facts.grading_cases, &facts.check_cases}) {
    for (const Parameters& preset : *presets) {
      for (const auto& [name, value] : preset.entries()) words.push_back(value.text());
    }
  }
  std::error_code failure;
  std::erase_if(words,
                [&](const std::string& word) { return !fs::is_regular_file(word, failure); });
  for (const std::string& path : given.all("allow-read")) {
    if (!fs::exists(path, failure)) {
      throw InputError("--allow-read " + path + ": no such file or folder");
    }
    words.push_back(path);
  }
  return words;
}

// Where a solution may lie: beside any built plugin, and in the exercise's source.
Arguments places_of_solutions(const Plugin& plugin, const GivenOptions& given) {
  Arguments places = plugin_folders(given.all("plugin-dir"));
  places.push_back(installation_root() + "/share/gpuhost/plugins");
  places.push_back(plugin.built ? plugin.built->folder : plugin.recipe->folder);
  const std::string pointer =
      plugin.built ? places.back() + "/" + plugin.built->name + ".source" : "";
  if (fs::exists(pointer)) places.emplace_back(trim(read_file(pointer, 1 << 16)));
  return places;
}

struct SortedArguments {
  Arguments own;
  Arguments for_runs;
  std::string folder;
};

// An option that was added after 0.1 gives way to a plugin's of the same name, so that older
// scripts keep working.
bool is_reserved(const std::string& name) {
  const Arguments names{"plugin", "plugin-dir", "no-check",      "check",        "shard",
                        "jobs",   "timeout",    "build-timeout", "memory-limit", "csv",
                        "json",   "junit",      "feedback",      "backend"};
  return std::ranges::count(names, name) > 0;
}

// Which of the other options take a value is for the run command to know. So DIR is the first word
// that follows no such option, or else the first that is a folder or an archive.
SortedArguments sort_arguments(const Arguments& arguments, OptionSet known,
                               const PluginFacts& facts) {
  add_general_options(known);
  const std::vector<OptionSpec> specs = known.all();
  SortedArguments sorted;
  Arguments& others = sorted.for_runs;
  for (const std::string& word : arguments) {
    const std::string option = word.substr(0, word.find('='));
    if (option == "--with" || option == "--in-process") {
      throw InputError("`grade` takes no " + option + "; see `gpuhost grade --help`");
    }
  }
  const auto end = std::ranges::find(arguments, "--");
  Arguments after_end;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word == end) continue;
    const std::string option = word->substr(0, word->find('='));
    const auto spec = std::ranges::find_if(specs, [&](const OptionSpec& candidate) {
      const bool is_always_ours = is_reserved(candidate.name);
      if (option == "--host:" + candidate.name) return !is_always_ours;
      return (option == "--" + candidate.name &&
              (is_always_ours || facts.find_option(candidate.name) == nullptr)) ||
             option == std::string{'-', candidate.letter};
    });
    // All that follows "--" is for the runs, but `grade` itself tells those their back end.
    if (spec == specs.end() || (word > end && spec->name != "backend")) {
      (word < end ? others : after_end).push_back(*word);
      continue;
    }
    sorted.own.push_back("--" + spec->name + word->substr(option.size()));
    const bool value_follows = !spec->value.empty() && option == *word;
    if (value_follows && word + 1 != end && word + 1 != arguments.end()) {
      sorted.own.push_back(*++word);
    }
  }

  auto folder = others.end();
  for (auto word = others.begin(); word != others.end(); ++word) {
    if (word->starts_with('-')) continue;
    const bool may_be_value = word != others.begin() && word[-1].starts_with('-') &&
                              word[-1].find('=') == std::string::npos;
    if (!may_be_value) {
      if (folder == others.end() || may_hold_work(*word)) folder = word;
      break;
    }
    if (folder == others.end() && may_hold_work(*word)) folder = word;
  }
  if (folder != others.end()) {
    sorted.folder = *folder;
    others.erase(folder);
  }
  others.insert(others.end(), after_end.begin(), after_end.end());
  return sorted;
}

void read_assignment(Assignment& assignment, const GivenOptions& given, const Arguments& for_runs,
                     const PluginFacts& facts) {
  Arguments& options = assignment.run_options;
  options = {"--plugin", given.text("plugin")};
  for (const std::string& folder : given.all("plugin-dir")) {
    options.insert(options.end(), {"--plugin-dir", folder});
  }
  options.insert(options.end(), for_runs.begin(), for_runs.end());
  // Learners have written their code for the memory that their Makefile asks for.
  const GivenOptions chosen =
      OptionSet().add("", {{"memory", "KIND"}, {"host:memory", "KIND"}}).parse_known(for_runs);
  const std::string memory = memory_of(assignment.recipe);
  if (memory == "managed" && chosen.named.empty()) {
    options.insert(options.end(), {"--host:memory", memory});
  }
  assignment.backend = given.choice("backend", backend_choices());
  assignment.check = !given.has("no-check");
  assignment.again = given.has("again");
  assignment.jobs = static_cast<int>(given.integer("jobs", 1, 1024).value_or(usable_cores()));
  assignment.case_seconds = given.number("timeout", 0.001, 1e6).value_or(0);
  assignment.build_seconds =
      given.number("build-timeout", 0.001, 1e6).value_or(default_build_seconds);
  assignment.memory = given.integer("memory-limit", 1, 1 << 30).value_or(0) << 20;
  assignment.confinement = given.choice("confinement", {"auto", "required", "off"});

  assignment.inputs = input_files(given, for_runs, facts);
  assignment.secrets = places_of_solutions(assignment.plugin, given);

  const std::string own_rubric = find_starter_part(assignment.recipe, rubric_file);
  if (!own_rubric.empty()) assignment.rubric.read(own_rubric, facts);
  assignment.has_teachers_rubric = given.has("rubric");
  if (given.has("rubric")) assignment.rubric.read(given.text("rubric"), facts);
}

}  // namespace

Arguments values_among(const Arguments& words) {
  Arguments values;
  for (const std::string& word : words) {
    values.push_back(word.substr(word.starts_with("--") ? word.find('=') + 1 : 0));
  }
  return values;
}

OptionSet assignment_options() {
  OptionSet options;
  options
      .add("Grading", {{"plugin", "NAME|DIR", "the exercise"},
                       plugin_dir_option(),
                       backend_option(),
                       {"rubric", "FILE", "change the exercise's points"},
                       {"no-check", "", "do not run the submissions under --check as well"},
                       {"check", "", ""}})
      .add("Limits",
           {{"timeout", "SECONDS", "for each case (default: 10 times the solution's run, or 10)"},
            {"build-timeout", "SECONDS", "for each run of the compiler (default: 120)"},
            {"memory-limit", "MIB", "for each run (default: 3 times the solution's, or 2048)"},
            {"confinement", "auto|required|off",
             "required: stop unless submissions can be fully confined"},
            {"allow-read", "PATH", "a file or folder that the exercise opens by itself", true}});
  return options;
}

std::optional<GradingCommand> read_grading_command(const Arguments& arguments,
                                                   const OptionSet& options,
                                                   const std::string& usage) {
  OptionSet first_look;
  add_general_options(first_look.add("", {{"plugin", "NAME"}, plugin_dir_option()}));
  const GivenOptions early =
      first_look.parse_known({arguments.begin(), std::ranges::find(arguments, "--")});
  if (early.has("help")) {
    parse_command(options, {"--help"}, usage);
    return {};
  }
  apply_general_options(early);
  if (!early.has("plugin")) {
    throw InputError("name the exercise with --plugin\n" + usage.substr(0, usage.find('\n')));
  }

  const Plugin plugin =
      locate_plugin(early.text("plugin"), "", plugin_folders(early.all("plugin-dir")));
  const Recipe recipe = teaching_recipe(plugin);
  require_own_verifier(recipe);
  // This throws for a bad solution mark, which would later pass for a fault in each submission.
  for (const std::string& file : recipe.learner_sources) starter_source(recipe, file);
  Worker worker;
  const HeldFile library = find_or_compile_any(plugin);
  const PluginFacts facts = describe_plugin(worker, {library.path});

  const SortedArguments sorted = sort_arguments(arguments, options, facts);
  const GivenOptions given = parse_command(options, sorted.own, usage).value();
  Assignment assignment{plugin, recipe};
  read_assignment(assignment, given, sorted.for_runs, facts);
  return GradingCommand{given, sorted.for_runs, sorted.folder, std::move(assignment)};
}

}  // namespace gpuhost
