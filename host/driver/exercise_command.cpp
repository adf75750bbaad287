// `gpuhost --plugin NAME`: the whole way from the command line to the reports.
#include "host/cli/output_options.hpp"
#include "host/cli/plugin_options.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/standard_output.hpp"
#include "host/driver/backend_choice.hpp"
#include "host/driver/commands.hpp"
#include "host/driver/elf_symbols.hpp"
#include "host/driver/plugin.hpp"
#include "host/driver/queries.hpp"
#include "host/driver/shard.hpp"
#include "host/driver/sweep.hpp"
#include "host/model/module_interfaces.hpp"
#include "host/system/console.hpp"
#include "host/system/installation.hpp"
#include "host/system/interrupt.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

OptionSet with_host_options(OptionSet options) {
  add_selection_options(options);
  add_sweep_options(options);
  add_output_options(options);
  add_general_options(options);

  OptionSet yielding;
  add_sweep_options(yielding);
  add_output_options(yielding);
  add_host_spellings(options, yielding);
  return options;
}

constexpr const char* host_usage = R"(Usage: gpuhost --plugin NAME|FILE|DIR [options]
       gpuhost COMMAND [options]

Checks, times and explains CUDA kernels, with or without a GPU. Add --help to a plugin or a
command for its own options.
)";

int show_host_help() {
  print(fmt::format("{}\nCommands:\n", host_usage));
  for (const Command& command : listed_commands()) {
    print(fmt::format("  {:<20}{}\n", command.name + " " + command.operands, command.summary));
  }
  print(fmt::format("{}\n{}", with_host_options({}).help(), sweep_syntax_help()));
  return exit_verified;
}

// Source that gives a macro no default compiles only under --define.
HeldFile first_build(const Plugin& plugin, std::optional<Target> target,
                     const Arguments& arguments) {
  try {
    return target ? find_or_compile(plugin, *target) : find_or_compile_any(plugin);
  } catch (const BuildError&) {
    const OptionSet options = OptionSet().add("", {{"define", "X", "", true}});
    const Arguments definitions = options.parse_known(arguments).all("define");
    if (definitions.empty()) throw;
    HeldFile built =
        load_module<Tuner>().first_build(plugin, target.value_or(Target{}), definitions);
    if (built.path.empty()) throw;
    return built;
  }
}

int show_plugin_help(const Plugin& plugin, const Arguments& arguments) {
  Worker worker;
  const PluginOptions options(describe_plugin(worker, {first_build(plugin, {}, arguments).path}));
  print(fmt::format("{}{}\n{}", options.introduction(),
                    with_host_options(options.option_set()).help(), sweep_syntax_help()));
  return exit_verified;
}

void describe_run(RunInfo& run, const RunSettings& settings, const PluginFacts& facts,
                  const Arguments& arguments) {
  stamp_run(run, arguments);
  run.plugin = facts.name;
  run.summary = facts.summary;
  run.seed = settings.seed;
  run.memory = settings.device.managed ? "managed" : "device";
  run.cache = settings.device.cold_cache ? "cold" : "warm";
  run.checked = settings.device.checking;
  run.explained = settings.device.explaining;
  if (run.checked && settings.backend == "sim") run.orders = settings.orders;
}

int exit_status_of(const Results& results) {
  const auto count = [&](Status status) {
    return static_cast<std::size_t>(std::ranges::count(results.cases, status, &CaseResult::status));
  };
  if (count(Status::ok) + count(Status::skipped) < results.cases.size()) return exit_failed;
  if (count(Status::ok) > 0) return exit_verified;
  if (results.cases.empty()) {
    throw InputError(fmt::format("shard {}/{} is empty, since the sweep has only {}",
                                 results.run.shard, results.run.shards,
                                 count_of(results.run.sweep_cases, "case")));
  }
  Arguments reasons;
  for (const CaseResult& result : results.cases) {
    if (reasons.size() < 4 && std::ranges::count(reasons, result.message) == 0) {
      reasons.push_back(result.message);
    }
  }
  throw MachineError("no case ran: " + join(reasons, "; or "));
}

void advise_learner(const Plugin& plugin) {
  if (plugin.learner_files.empty()) return;
  const std::string advice = load_module<Teacher>().advice(*plugin.recipe, plugin.learner_files);
  if (!advice.empty()) console::warn(advice);
}

void rethrow_machine_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError&) {
    return;  // another back end would only meet it again
  }
}

// A sweep that has run on one back end, and whose results are still to be written.
struct SweptPlugin {
  HeldFile library;
  PluginFacts facts;
  std::shared_ptr<Outputs> outputs;
  std::shared_ptr<Tuning> tuning;
  bool prints_file = false;
  RunSettings settings;
  std::vector<PlannedCase> planned;
  RunInfo run;
  Sweep sweep;
};

// The results would name the macro's default, which the kernel never had.
void refuse_declared_macros(const std::string& flags, const PluginFacts& facts) {
  for (const OptionFacts& option : facts.options) {
    if (option.is_macro && flags.find("-D" + option.name + "=") != std::string::npos) {
      throw InputError("the compiler's extra flags set " + option.name + "; use --define for that");
    }
  }
}

SweptPlugin sweep_plugin(const Plugin& plugin, const BackendChoice& choice, Worker& worker,
                         const GivenOptions& selection, const Arguments& arguments) {
  const HeldFile held = first_build(plugin, choice.target, arguments);
  const std::string& library = held.path;
  const PluginFacts facts = describe_plugin(
      worker, {library, choice.backend, selection.has("check")}, read_loading_timeout(arguments));

  const PluginOptions plugin_options(facts);
  const GivenOptions typed = with_host_options(plugin_options.option_set()).parse(arguments);
  GivenOptions given = typed;
  PlanRequest request = plugin_options.take_request(given);
  request.checking = given.has("check");
  request.grading = given.has("grading");
  request.for_learner = given.has("with");
  RunSettings settings = read_run_settings(given, choice.backend, library);
  settings.exclusive = choice.exclusive;
  settings.device.plugin_has_managed_memory = has_managed_memory(library);
  const Shard shard = read_shard(given);
  const std::shared_ptr outputs = load_module<Reporter>().prepare(given, files_of(plugin));
  std::shared_ptr<Tuning> tuning;
  if (asks_for_tuning(given)) {
    tuning = load_module<Tuner>().prepare(plugin, choice.target, facts, typed, given, request);
  }

  RunInfo run = worker.ask(OpenQuestion{settings});
  describe_run(run, settings, facts, arguments);
  run.learner_files = plugin.learner_files;
  run.plugin_code = fingerprint_of(plugin, choice.target.flavor);
  run.learner_code = fingerprint_of_learner(plugin);
  if (plugin.recipe) {
    run.compiler_flags = load_module<Compiler>().extra_flags(*plugin.recipe, choice.target.flavor);
    if (!request.for_learner) refuse_declared_macros(run.compiler_flags.to_string(), facts);
  }
  run.shard = shard.index;
  run.shards = shard.count;
  SweepPlan plan = worker.ask(PlanQuestion{settings, request, run.device});
  const bool prints_file = outputs->admit_plugin_files(facts, plan.cases);
  console::inform(choice.announcement(run.device));
  for (const std::string& warning : plan.warnings) console::warn(warning);
  keep_shard(plan.cases, run);
  for (PlannedCase& planned : plan.cases) {
    if (std::ranges::count(given.all("leave-out"), planned.result.variant) == 0) continue;
    fail(planned.result, Status::skipped, "left out");
  }

  HeldFile literal;
  if (plugin.recipe && settings.orders.size() > 1) {
    try {
      literal = first_build(
          plugin, Target{.flavor = Flavor::cuda, .simulated = true, .literal = true}, arguments);
    } catch (const BuildError&) {
      console::warn(no_literal_build);
    }
    settings.literal_library = literal.path;
    run.checked_unoptimised = !literal.path.empty();
  }

  if (!selection.has("in-process")) catch_interrupts();
  Sweep sweep{.planned = plan.cases.size()};
  if (tuning) {
    worker.stop();  // it may hold the GPU
    sweep = tuning->run(settings, plan, run);
  } else {
    run_cases(sweep, worker, settings, plan.cases, request.grading);
    worker.stop();
  }
  if (sweep.error && choice.may_fall_back && !run.search) rethrow_machine_error(sweep.error);
  return {held, facts, outputs, tuning, prints_file, settings, plan.cases, run, std::move(sweep)};
}

int run_plugin(const Plugin& plugin, const GivenOptions& selection, const Arguments& arguments) {
  const Worker::Settings worker_settings{.in_process = selection.has("in-process")};
  Worker worker(worker_settings);
  std::optional<SweptPlugin> swept;
  with_backend(
      worker, [&](Target target) { return why_not(plugin, target); }, selection,
      [&](const BackendChoice& choice) {
        swept = sweep_plugin(plugin, choice, worker, selection, arguments);
      });
  auto& [held, facts, outputs, tuning, prints_file, settings, planned, run, sweep] = swept.value();
  const std::string& library = held.path;
  Results results{.run = run};
  if (sweep.error && sweep.results.empty()) std::rethrow_exception(sweep.error);
  if (interrupt_signal() != 0 && sweep.results.empty()) {
    console::warn("interrupted before the first case finished, so no file was written");
    return 128 + interrupt_signal();
  }
  results.run.partial = sweep.results.size() < sweep.planned || (run.search && sweep.is_cut_short);
  results.cases = std::move(sweep.results);

  if (run.explained || !run.learner_files.empty()) {
    const auto for_simulator = [&plugin, tuned = tuning](const PlannedCase& one) {
      const Target target{.flavor = Flavor::cuda, .simulated = true};
      const HeldFile own = tuned ? tuned->library_for(one, target) : HeldFile{};
      return own.path.empty() ? find_or_compile(plugin, target) : own;
    };
    load_module<Explainer>().complete(results, planned, settings, for_simulator);
  }
  if (std::ranges::any_of(facts.variants, &VariantFacts::loop_figures) && settings.concludes) {
    load_module<LoopAnalyser>().add_loop_figures(results, facts, plugin, library);
  }
  Worker reporter(worker_settings);
  if (settings.concludes) {
    write_report(reporter, plugin.built ? plugin.built->portable_library() : library, results);
  }
  tuning ? tuning->write(results, *outputs) : outputs->write(results, /*only_files=*/false);
  for (const std::string& line : sweep.closing_lines) {
    if (outputs->takes_standard_output() && !prints_file) {
      console::relay(line + "\n");
    } else {
      print(line);
      print("\n");
    }
  }

  if (sweep.error) std::rethrow_exception(sweep.error);
  if (const int signal = interrupt_signal()) {
    console::warn(fmt::format("interrupted after {} of {}", results.cases.size(),
                              count_of(sweep.planned, "case")));
    return 128 + signal;
  }
  const int status = exit_status_of(results);
  if (status == exit_failed) advise_learner(plugin);
  return status;
}

}  // namespace

int run_exercise(const Arguments& arguments) {
  OptionSet first_look;
  add_selection_options(first_look);
  add_general_options(first_look);
  const GivenOptions selection = first_look.parse_known(arguments);
  apply_general_options(selection);
  if (selection.has("version")) {
    print(fmt::format("gpuhost {}\n", version()));
    return exit_verified;
  }
  if (!selection.has("plugin")) {
    if (selection.has("help")) return show_host_help();
    with_host_options({}).parse(arguments);  // a mistyped --plugin gets its suggestion
    throw InputError("name an exercise with --plugin NAME; see `gpuhost list` or `gpuhost --help`");
  }
  // An unset shell variable must not get the solution verified in place of the learner's work.
  if (selection.has("with") && selection.text("with").empty()) {
    throw InputError("--with is empty; name the learner's file or folder");
  }
  const Plugin plugin = locate_plugin(selection.text("plugin"), selection.text("with"),
                                      plugin_folders(selection.all("plugin-dir")));
  return selection.has("help") ? show_plugin_help(plugin, arguments)
                               : run_plugin(plugin, selection, arguments);
}

}  // namespace gpuhost
