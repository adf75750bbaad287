#include "host/modules/tune/bench.hpp"

#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/jobs/parallel.hpp"
#include "host/modules/tune/definitions.hpp"
#include "host/system/console.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <atomic>
#include <utility>

namespace gpuhost::tune {
namespace {

// The back ends' words for a launch that CUDA refuses, and then CUDA's own, which an exercise that
// checks its calls may have thrown.
bool was_not_launched(const CaseResult& result) {
  const Arguments signs{"was not launched: ", "never launched: ", "cudaFuncSetAttribute",
                        "invalid configuration argument", "too many resources requested"};
  return result.status == Status::fault && std::ranges::any_of(signs, [&](const std::string& sign) {
           return contains(result.message, sign);
         });
}

// A compiler may take a gibibyte.
int compilers_at_once() {
  return std::clamp(static_cast<int>(available_memory() >> 30), 1, usable_cores());
}

}  // namespace

Macros Builder::macros_of(const PlannedCase& planned) const {
  Macros values;
  for (const auto& [name, value] : planned.result.launch.entries()) {
    if (std::ranges::count(macros, name) > 0) values[name] = macro_text(value);
  }
  return values;
}

HeldFile Builder::compile(const Macros& values, Target for_target, int jobs) const {
  return load_module<Compiler>().compile(
      source.recipe.value(), for_target,
      {.learner_files = source.learner_files, .jobs = jobs, .macros = values});
}

Bench::Bench(const Builder& builder, RunSettings settings, bool in_process, bool is_grading)
    : builder_(builder),
      settings_(std::move(settings)),
      is_grading_(is_grading),
      worker_({.in_process = in_process}) {}

Bench::Build Bench::build(const Macros& macros, int jobs) const {
  if (macros.empty()) return {{settings_.library}, {settings_.literal_library}};
  Build made;
  try {
    made.library = builder_.compile(macros, builder_.target, jobs);
    if (builder_.target.simulated && settings_.orders.size() > 1) {
      made.literal = builder_.compile(
          macros, {.flavor = Flavor::cuda, .simulated = true, .literal = true}, jobs);
    }
  } catch (const BuildError& error) {
    if (!made.library.path.empty()) {
      console::warn(no_literal_build);
    } else {
      made.failure = std::string("it does not compile: ") + error.what();
      console::detail(error.log);
    }
  }
  return made;
}

void Bench::compile(const std::vector<PlannedCase>& cases) {
  std::map<Macros, Build> wanted;
  std::vector<std::pair<const Macros, Build>*> missing;
  for (const PlannedCase& planned : cases) {
    if (planned.result.status == Status::skipped) continue;
    const auto [place, is_new] = wanted.try_emplace(builder_.macros_of(planned));
    if (builds_.contains(place->first) || place->first.empty()) {
      place->second = place->first.empty() ? build({}, 1) : builds_.at(place->first);
    } else if (is_new) {
      missing.push_back(&*place);
    }
  }

  const int cores = compilers_at_once();
  std::atomic<std::size_t> begun = 0;
  const auto make = [&](std::size_t i, int jobs) {
    console::progress(fmt::format("{}compiling {} of {}",
                                  sweep.stage.empty() ? "" : "[" + sweep.stage + "] ", ++begun,
                                  missing.size()));
    missing[i]->second = build(missing[i]->first, jobs);
  };
  try {
    // If nothing is cached yet, one build goes first, and the others reuse the objects it shares.
    const std::size_t first =
        !missing.empty() && !std::exchange(has_shared_objects_, true) && builder_.is_cold ? 1 : 0;
    if (first == 1) make(0, cores);
    const int jobs = std::max(1, cores / std::max(1, static_cast<int>(missing.size())));
    for_each_in_parallel(missing.size() - first, cores,
                         [&](std::size_t i) { make(first + i, jobs); });
  } catch (const StoppedBySignal&) {
    throw Interrupted();
  }
  builds_ = std::move(wanted);
}

bool Bench::is_ready(const PlannedCase& planned) const {
  return builds_.contains(builder_.macros_of(planned));
}

void Bench::run(const std::vector<PlannedCase>& cases) {
  std::vector<PlannedCase> ready = cases;
  RunSettings settings = settings_;
  if (const auto found = builds_.find(builder_.macros_of(cases.front())); found != builds_.end()) {
    const Build& made = found->second;
    settings.library = made.library.path;
    settings.literal_library = made.literal.path;
    if (made.failure.empty() && made.literal.path.empty()) has_all_literal = false;
    for (PlannedCase& planned : ready) {
      if (made.failure.empty() || planned.result.status == Status::skipped) continue;
      fail(planned.result, Status::skipped, made.failure);
    }
  }
  // A process keeps every library that it has loaded, and their kernels have the same names.
  if (std::exchange(library_in_worker_, settings.library) != settings.library) worker_.stop();

  const std::size_t before = sweep.results.size();
  run_cases(sweep, worker_, settings, ready, is_grading_);
  for (std::size_t i = before; i < sweep.results.size() && !is_grading_; ++i) {
    CaseResult& result = sweep.results[i];
    if (!was_not_launched(result)) continue;
    result.status = Status::skipped;
    result.findings.clear();
  }
}

CaseResult Bench::measure(const PlannedCase& planned, const std::string& stage, bool is_repeat) {
  sweep.stage = stage;
  const bool concludes = std::exchange(settings_.concludes, settings_.concludes && !is_repeat);
  run({planned});
  settings_.concludes = concludes;
  if (sweep.results.empty()) throw Interrupted();
  CaseResult result = std::move(sweep.results.back());
  sweep.results.clear();
  return result;
}

void sweep_builds(Bench& bench, const Builder& builder, std::vector<PlannedCase>& cases) {
  std::vector<std::vector<PlannedCase>> groups;
  std::map<Macros, std::size_t> places;
  for (const PlannedCase& planned : cases) {
    const auto [place, is_new] = places.try_emplace(builder.macros_of(planned), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(planned);
  }
  if (groups.size() > 1) {
    console::inform("compiling and running " + count_of(groups.size(), "combination"));
  }

  // Taking them in batches gives results early, so that Ctrl-C has something to keep.
  const std::size_t batch = 4 * static_cast<std::size_t>(usable_cores());
  Sweep& sweep = bench.sweep;
  sweep.planned = cases.size();
  until_stopped(sweep, [&] {
    for (std::size_t i = 0; i < groups.size() && !sweep.is_cut_short; ++i) {
      std::vector<PlannedCase> upcoming;
      for (std::size_t next = i; i % batch == 0 && next < std::min(i + batch, groups.size());
           ++next) {
        upcoming.insert(upcoming.end(), groups[next].begin(), groups[next].end());
      }
      if (!upcoming.empty()) bench.compile(upcoming);
      bench.run(groups[i]);
    }
  });

  std::ranges::sort(sweep.results, {}, &CaseResult::index);
  std::erase_if(cases, [&](const PlannedCase& planned) {
    return !std::ranges::binary_search(sweep.results, planned.result.index, {}, &CaseResult::index);
  });
}

}  // namespace gpuhost::tune
