// --define and --search: reads their options, and runs the sweep in the driver's place.
//
// A Bench compiles and runs cases. Without --search it gets all of them. With it, search_run.cpp
// makes a Searcher for each variant and problem, which asks the strategy in search/ for the next
// point, makes a case of it and gives that to the Bench. findings.cpp then writes the report.
#include "host/model/module_interfaces.hpp"
#include "host/modules/tune/definitions.hpp"
#include "host/modules/tune/findings.hpp"
#include "host/modules/tune/search_run.hpp"
#include "host/modules/tune/source.hpp"
#include "host/system/console.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"

#include <gpuhost/files.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>

namespace gpuhost::tune {
namespace {

// Each trial makes the next choice a little slower, and most need a compiler.
constexpr std::int64_t most_trials = 10'000;

Objective read_objective(const GivenOptions& given) {
  if (given.has("minimize") && given.has("maximize")) {
    throw InputError("a search has one objective; give --minimize or --maximize");
  }
  const bool maximizes = given.has("maximize");
  return {given.text(maximizes ? "maximize" : "minimize", "time"), maximizes};
}

void require_fitting_options(const GivenOptions& given) {
  for (const std::string option : {"minimize", "maximize", "resume"}) {
    if (!given.has(option)) continue;
    if (!given.has("search")) {
      throw InputError("--" + option +
                       " belongs to a search; add --search N, such as --search 100");
    }
    if (given.text(option).empty()) throw InputError("--" + option + " is empty");
  }
  if (!given.has("search")) return;
  if (given.has("check") || given.has("grading")) {
    throw InputError(
        "--search needs times, so it cannot be used with --check or grading; search first, and "
        "then "
        "check the best");
  }
  if (given.has("shard")) {
    throw InputError(
        "--search cannot be split with --shard, since each trial depends on those before; give "
        "each job its own --variant or problem");
  }
}

// A learner may have renamed or removed a macro that the exercise declares.
bool is_left_by_learner(const Plugin& plugin, const std::string& macro) {
  if (plugin.learner_files.empty()) return true;
  try {
    source_for(plugin, {macro});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

class TunedSweep final : public Tuning {
 public:
  TunedSweep(const Plugin& plugin, Target target, PluginFacts facts, const GivenOptions& typed,
             const GivenOptions& given, PlanRequest& request)
      : facts_(std::move(facts)),
        given_(given),
        commands_{facts_, typed},
        objective_(read_objective(given)),
        trials_(static_cast<std::size_t>(given.integer("search", 1, most_trials).value_or(0))),
        builder_{plugin, target} {
    request.searching = trials_ > 0;
    for (const Definition& definition : read_definitions(given.all("define"), facts_)) {
      if (!definition.is_declared) request.macros.push_back(definition.macro);
      request.given[definition.macro.name] = definition.values;
      named_.push_back(definition.macro.name);
    }
    for (const OptionFacts& option : facts_.options) {
      if (option.is_macro && request.searching && is_left_by_learner(plugin, option.name)) {
        request.given.try_emplace(option.name, option.tuning_values);
      }
    }
    request_ = request;
  }

  Sweep run(const RunSettings& settings, SweepPlan& plan, RunInfo& run) override {
    find_source(plan, run);
    Bench bench(builder_, settings, given_.has("in-process"), request_.grading);
    if (!request_.searching) {
      sweep_builds(bench, builder_, plan.cases);
      run.checked_unoptimised = bench.has_all_literal;
      return std::move(bench.sweep);
    }
    // It opens no device, and outlives the workers that the cases spoil.
    Worker planner({.in_process = given_.has("in-process")});
    planner.ask(PlanQuestion{settings, request_, run.device});
    run_searches({bench, planner, facts_, objective_, trials_, settings.seed}, commands_,
                 given_.text("resume"), plan, run);
    return std::move(bench.sweep);
  }

  HeldFile library_for(const PlannedCase& planned, Target target) const override {
    const Macros macros = builder_.macros_of(planned);
    try {
      return macros.empty() ? HeldFile{} : builder_.compile(macros, target, usable_cores());
    } catch (const StoppedBySignal&) {
      throw Interrupted();
    }
  }

  void write(const Results& results, const Outputs& outputs) const override {
    try {
      outputs.write(results, /*only_files=*/false);
    } catch (const std::runtime_error&) {
      if (results.run.search) keep_trials(results, "");
      throw;
    }
    const bool would_lose_trials = given_.has("resume") && !given_.has("json");
    if (results.run.search && (results.run.partial || would_lose_trials)) {
      keep_trials(results, given_.text("json"));
    }
  }

 private:
  // `file` is where the results have been written already, if anywhere.
  void keep_trials(const Results& results, std::string file) const {
    if (!std::filesystem::is_regular_file(file) || file.starts_with("/dev/")) {
      const std::string stem = std::filesystem::path(results.run.plugin).filename();
      file = stem + "-search.json";
      for (int i = 2; std::filesystem::exists(file); ++i) {
        file = fmt::format("{}-search-{}.json", stem, i);
      }
      replace_file(file, to_json_text(results));
    }
    if (!results.run.partial) return console::inform("all trials are in " + file);
    console::warn("the cases so far are in " + file + ". To go on:\n  " +
                  commands_.for_resuming(file, results.run));
  }

  // Only the macros that some case takes need the source, so a search of run-time values works on
  // any built plugin.
  void find_source(const SweepPlan& plan, RunInfo& run) {
    for (const auto& entry : request_.given) {
      const std::string& name = entry.first;
      const OptionFacts* const option = facts_.find_option(name);
      if (option != nullptr && !option->is_macro) continue;
      const auto takes_it = [&](const PlannedCase& planned) {
        return planned.result.launch.has(name);
      };
      if (std::ranges::any_of(plan.cases, takes_it)) {
        builder_.macros.push_back(name);
      } else if (std::ranges::count(named_, name) > 0 && run.shards == 1) {
        console::warn("no variant in this run takes " + name + ", so --define " + name +
                      " has no effect");
      }
    }
    run.macros = builder_.macros;
    if (builder_.macros.empty()) return;
    const bool came_built = builder_.source.built.has_value();
    builder_.source = source_for(builder_.source, builder_.macros);
    builder_.is_cold = came_built && !builder_.source.built;
    if (const std::string lack = why_not(builder_.source, builder_.target); !lack.empty()) {
      throw MachineError(lack);
    }
    const Flavor flavor = builder_.target.flavor;
    run.plugin_code = fingerprint_of(builder_.source, flavor);
    run.compiler_flags =
        load_module<Compiler>().extra_flags(builder_.source.recipe.value(), flavor);
  }

  PluginFacts facts_;
  GivenOptions given_;
  CommandLines commands_;
  Objective objective_;
  std::size_t trials_;
  Builder builder_;
  PlanRequest request_;
  Arguments named_;  // after --define
};

class TuneModule final : public Tuner {
 public:
  HeldFile first_build(const Plugin& plugin, Target target,
                       const Arguments& definitions) const override {
    const std::vector<Definition> all = read_definitions(definitions, {});
    std::size_t longest = 0;
    for (const Definition& definition : all) longest = std::max(longest, definition.values.size());
    // The first values may be among those that do not compile, so a few more get a turn.
    for (std::size_t turn = 0; turn < std::min<std::size_t>(longest, 4); ++turn) {
      Macros macros;
      for (const auto& [macro, is_declared, values] : all) {
        macros[macro.name] = macro_text(values[std::min(turn, values.size() - 1)]);
      }
      try {
        const DeferredSignals signals;
        return Builder{plugin}.compile(macros, target, usable_cores());
      } catch (const BuildError& error) {
        console::detail(error.what());
      } catch (const StoppedBySignal&) {
        throw Interrupted();
      }
    }
    return {};
  }

  std::unique_ptr<Tuning> prepare(const Plugin& plugin, Target target, const PluginFacts& facts,
                                  const GivenOptions& typed, const GivenOptions& given,
                                  PlanRequest& request) const override {
    require_fitting_options(given);
    return std::make_unique<TunedSweep>(plugin, target, facts, typed, given, request);
  }

  void add_findings(Results& results) const override { add_search_findings(results); }
};

}  // namespace
}  // namespace gpuhost::tune

GPUHOST_MODULE(gpuhost::tune::TuneModule)
