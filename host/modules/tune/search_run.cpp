#include "host/modules/tune/search_run.hpp"

#include "host/system/console.hpp"
#include "host/system/installation.hpp"
#include "host/system/suggest.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost::tune {
namespace {

// Measurements under other conditions would mislead the search, and could win it.
Results read_earlier(const std::string& path, const RunInfo& now, const Objective& objective) {
  Results earlier = read_results_file(path);
  const RunInfo& then = earlier.run;
  if (!then.search) {
    throw InputError("--resume " + path + " holds no search; it is from a run without --search");
  }
  const auto require_same = [&](const char* what, const std::string& before,
                                const std::string& after) {
    if (before == after) return;
    throw InputError(fmt::format(
        "cannot resume {}: its {} '{}', and now '{}'; use the same, or leave out --resume", path,
        what, before, after));
  };
  const auto goal = [](const std::string& name, bool maximizes) {
    return (maximizes ? "the most " : "the least ") + name;
  };
  require_same("plugin was", then.plugin, now.plugin);
  require_same("back end was", then.device.backend, now.device.backend);
  require_same("device was", then.device.emulated ? then.device.estimated_for : then.device.name,
               now.device.emulated ? now.device.estimated_for : now.device.name);
  require_same("objective was", goal(then.search->objective, then.search->maximizes),
               goal(objective.name, objective.maximizes));
  require_same("--seed was", std::to_string(then.seed), std::to_string(now.seed));
  require_same("--memory was", then.memory, now.memory);
  require_same("--cache was", then.cache, now.cache);
  require_same("compiler flags were", then.compiler_flags.to_string(),
               now.compiler_flags.to_string());
  if (!std::ranges::is_permutation(then.macros, now.macros)) {
    require_same("macros were", list_of(then.macros), list_of(now.macros));
  }
  if (then.plugin_code != now.plugin_code || then.learner_code != now.learner_code) {
    throw InputError("cannot resume " + path +
                     ": the code has changed since; search again without --resume");
  }
  for (const CaseResult& result : earlier.cases) {
    if (result.trial && result.trial->search >= then.search->searches.size()) {
      throw InputError(path + " is damaged: a case belongs to a search that it does not have");
    }
  }
  return earlier;
}

// What `result` was before it ran. `model` is a case of the same plan.
TriedCase replanned(const CaseResult& result, const PlannedCase& model) {
  PlannedCase planned = model;
  planned.result = {.plugin = result.plugin,
                    .variant = result.variant,
                    .kind = result.kind,
                    .backend = result.backend,
                    .device = result.device,
                    .on_host = result.on_host,
                    .emulated = result.emulated,
                    .problem = result.problem,
                    .launch = result.launch};
  if (result.launch.has("cuda-block")) {
    planned.cuda_block = static_cast<unsigned>(result.launch.integer("cuda-block"));
  }
  return {planned, result};
}

// The cases of one variant and problem.
struct Part {
  std::vector<TriedCase> cases;
  std::optional<SearchOutcome> outcome;  // empty if it has a single case, and so is not searched
  std::optional<Searcher> searcher;
};

class SearchRun {
 public:
  SearchRun(const SearchContext& context, SweepPlan& plan, const Results& earlier)
      : context_(context), plan_(plan), parts_(plan.spaces.size()) {
    for (const CaseResult& result : earlier.cases) take_earlier(result, earlier.run.search.value());
    for (std::size_t i = 0; i < plan.spaces.size(); ++i) {
      Part& part = parts_[i];
      if (is_searched(i)) part.searcher.emplace(context, plan, i, std::move(part.cases));
    }
  }

  bool is_searched(std::size_t i) const {
    return combinations_in(plan_.spaces[i]) > 1 && plan_.cases[i].result.status != Status::skipped;
  }

  void run() {
    for (std::size_t i = 0; i < plan_.spaces.size(); ++i) {
      Part& part = parts_[i];
      if (context_.bench.sweep.is_cut_short) return;
      if (part.searcher) {
        part.searcher->run();
      } else if (part.cases.empty()) {
        part.cases.push_back(run_only_case(i));
      }
    }
  }

  void gather(const CommandLines& commands, RunInfo& run) {
    SearchInfo info{context_.most_trials, context_.objective.name, context_.objective.maximizes};
    Sweep& sweep = context_.bench.sweep;
    std::vector<PlannedCase> planned;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      Part& part = parts_[i];
      std::size_t expected = 1;
      if (part.searcher) {
        part.cases = part.searcher->cases();
        SearchOutcome& outcome = part.outcome.emplace(part.searcher->outcome());
        if (outcome.best) {
          outcome.command = commands.for_case(part.cases[*outcome.best].result, plan_, i, run);
        }
        if (!outcome.is_finished) {
          expected = static_cast<std::size_t>(
              std::min<double>(outcome.combinations, context_.most_trials));
        }
      }
      sweep.planned += std::max(expected, part.cases.size());
      if (part.outcome && part.outcome->best) *part.outcome->best += planned.size();
      for (TriedCase& tried : part.cases) {
        tried.result.index = tried.planned.result.index = planned.size();
        if (tried.result.trial) tried.result.trial->search = info.searches.size();
        planned.push_back(tried.planned);
        sweep.results.push_back(tried.result);
      }
      if (part.outcome) info.searches.push_back(*part.outcome);
    }
    plan_.cases = std::move(planned);
    run.sweep_cases = sweep.planned;
    run.search = std::move(info);
  }

 private:
  TriedCase run_only_case(std::size_t i) const {
    PlannedCase planned = plan_.cases[i];
    if (planned.result.status != Status::skipped) {
      const PointsQuestion question{i, {Point(plan_.spaces[i].dimensions.size())}, true};
      planned = context_.planner.ask(question).cases.front();
    }
    context_.bench.compile({planned});
    return {planned, context_.bench.measure(planned, "nothing to search", false)};
  }

  // Gives a case of the resumed file to the part of this run that has its variant and problem.
  void take_earlier(const CaseResult& result, const SearchInfo& info) {
    const SearchOutcome* const outcome =
        result.trial ? &info.searches[result.trial->search] : nullptr;
    const Parameters& problem = outcome != nullptr ? outcome->problem : result.problem;
    for (std::size_t i = 0; i < plan_.spaces.size(); ++i) {
      const CaseResult& first = plan_.cases[i].result;
      if (first.variant != result.variant || first.problem != problem) continue;
      if (outcome != nullptr ? !is_searched(i) : is_searched(i) || first.launch != result.launch) {
        continue;
      }
      // Number 0 only says why every point was ruled out, and that is found again.
      if (outcome == nullptr || result.trial->number > 0) {
        parts_[i].cases.push_back(replanned(result, plan_.cases[i]));
      }
      return;
    }
    keep_as_it_is(result, outcome);
  }

  // What this run does not search again stays in its results, since they may replace the file. The
  // trials of one search follow each other there, and share a part.
  void keep_as_it_is(const CaseResult& result, const SearchOutcome* outcome) {
    if (outcome == nullptr || outcome != last_kept_) {
      Part& part = parts_.emplace_back();
      if (outcome != nullptr) part.outcome.emplace(*outcome).best.reset();
    }
    last_kept_ = outcome;
    Part& part = parts_.back();
    if (outcome != nullptr && outcome->best == result.index) {
      part.outcome.value().best = part.cases.size();
    }
    part.cases.push_back(replanned(result, plan_.cases.front()));
  }

  const SearchContext& context_;
  SweepPlan& plan_;
  std::vector<Part> parts_;  // one for each space, and then what is only kept
  const SearchOutcome* last_kept_ = nullptr;
};

void require_something_to_search(const SweepPlan& plan, const Objective& objective,
                                 const RunInfo& run) {
  bool has_space = false;
  for (std::size_t i = 0; i < plan.spaces.size(); ++i) {
    if (combinations_in(plan.spaces[i]) <= 1) continue;
    has_space = true;
    const CaseResult& first = plan.cases[i].result;
    if (run.device.backend != "cpu" || first.on_host || first.status == Status::skipped ||
        !objective.rests_on_time()) {
      continue;
    }
    throw MachineError(
        "cannot search by time on the back end cpu, whose times say nothing about a GPU. The "
        "simulator estimates them, and needs only nvcc, which " +
        nvcc_installer() + " installs; --minimize METRIC works here too");
  }
  if (has_space) return;
  throw InputError(
      "--search has nothing to choose between; give a launch parameter several values, as in "
      "--cuda-block 32:1024:32 or --define TILE=16,32,64");
}

// A variant may lack a metric that another has, but if all lack it the name is wrong.
void require_objective(const Sweep& sweep, const Objective& objective) {
  std::optional<Arguments> known;
  for (const CaseResult& result : sweep.results) {
    if (result.status != Status::ok || !result.trial) continue;
    known = objectives_of(result);
    if (std::ranges::count(*known, objective.name) > 0) return;
  }
  if (!known) return;
  const std::string near_miss = suggestion(objective.name, *known);
  throw InputError(fmt::format("no case has a figure '{}' to search by{}", objective.name,
                               !near_miss.empty() ? near_miss
                               : known->empty()   ? "; `verdict.metric` gives a case one"
                                                  : "; there is " + list_of(*known, "or")));
}

}  // namespace

void run_searches(const SearchContext& context, const CommandLines& commands,
                  const std::string& resumed, SweepPlan& plan, RunInfo& run) {
  require_something_to_search(plan, context.objective, run);
  Results earlier;
  if (!resumed.empty()) {
    earlier = read_earlier(resumed, run, context.objective);
    console::inform("going on from the " + count_of(earlier.cases.size(), "case") + " in " +
                    resumed);
  }
  SearchRun searches(context, plan, earlier);
  Sweep& sweep = context.bench.sweep;
  until_stopped(sweep, [&] { searches.run(); });
  searches.gather(commands, run);
  if (!sweep.is_cut_short) require_objective(sweep, context.objective);
}

}  // namespace gpuhost::tune
