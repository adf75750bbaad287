#include "host/modules/report/merge/merge.hpp"

#include "host/modules/report/content/cases.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace gpuhost {
namespace {

using Files = std::vector<ResultsFile>;

bool is_shard(const ResultsFile& file) { return file.results.run.shards > 1; }

// The command of the whole sweep, from that of one shard.
std::vector<std::string> without_shard_options(const std::vector<std::string>& command) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string name = command[i].substr(0, command[i].find('='));
    if (name != "--shard" && name != "--json" && name != "--host:shard" && name != "--host:json") {
      kept.push_back(command[i]);
    } else if (name == command[i]) {
      ++i;
    }
  }
  return kept;
}

// A report names one author's files. Older results have no fingerprint, and are told by the names.
void require_same_learner(const ResultsFile& first, const ResultsFile& other) {
  const RunInfo& a = first.results.run;
  const RunInfo& b = other.results.run;
  const bool has_same_names = a.learner_files == b.learner_files;
  const bool has_fingerprints = !a.learner_code.empty() && !b.learner_code.empty();
  if (has_fingerprints ? a.learner_code == b.learner_code : has_same_names) return;
  throw InputError(fmt::format(
      "cannot merge {} and {}: the first ran {}, and the second {}{}; report each by itself, or "
      "use `gpuhost compare`",
      first.path, other.path, kernels_of(a), has_same_names ? "another version of " : "",
      kernels_of(b)));
}

// Whatever a report states once must hold for every file.
void require_mergeable(const ResultsFile& first, const ResultsFile& other) {
  const RunInfo& a = first.results.run;
  const RunInfo& b = other.results.run;
  const auto require_same = [&](const char* what, const std::string& in_a,
                                const std::string& in_b) {
    if (in_a == in_b) return;
    throw InputError(fmt::format(
        "cannot merge {} and {}: they are different sweeps, with the {} '{}' and '{}'; report each "
        "by itself, or use `gpuhost compare`",
        first.path, other.path, what, in_a, in_b));
  };
  require_same("plugins", a.plugin, b.plugin);
  require_same_learner(first, other);
  require_same("back ends", a.device.backend, b.device.backend);
  require_same("GPUs of the estimates", a.device.estimated_for, b.device.estimated_for);
  require_same("modes", a.checked ? "--check" : "timing", b.checked ? "--check" : "timing");
  require_same("seeds", std::to_string(a.seed), std::to_string(b.seed));
  require_same("memory kinds", a.memory, b.memory);
  require_same("cache modes", a.cache, b.cache);
  if (a.sweep == b.sweep || !(is_shard(first) || is_shard(other))) return;
  require_same("commands", shell_words(without_shard_options(a.command)),
               shell_words(without_shard_options(b.command)));
  require_same("devices", a.device.name, b.device.name);
  require_same("fingerprints", a.sweep, b.sweep);
}

// Separate runs may be of two builds, as when a variant was added. The shards of a sweep may not.
void compare_code(const Files& files, Merged& merged) {
  const ResultsFile* learner = nullptr;  // the first file with each fingerprint
  const ResultsFile* plugin = nullptr;
  for (const ResultsFile& file : files) {
    const RunInfo& run = file.results.run;
    if (learner != nullptr) require_same_learner(*learner, file);
    if (learner == nullptr && !run.learner_code.empty()) learner = &file;
    if (plugin == nullptr && !run.plugin_code.empty()) plugin = &file;
    if (run.learner_code != merged.results.run.learner_code) merged.results.run.learner_code = "";
    if (run.plugin_code != merged.results.run.plugin_code) merged.results.run.plugin_code = "";
    if (run.plugin_code.empty() || run.plugin_code == plugin->results.run.plugin_code) continue;
    const std::string fact = fmt::format("{} and {} ran different versions of '{}'", plugin->path,
                                         file.path, run.plugin);
    if (is_shard(*plugin) || is_shard(file)) {
      throw InputError("cannot merge: " + fact + "; run every shard with the same build");
    }
    merged.warnings.push_back(fact + ", and the report does not tell them apart");
  }
}

// Builds with other flags are other code, so their cases are no repeats of each other.
void tell_builds_apart(Files& files, RunInfo& merged) {
  const auto has_those = [&](const ResultsFile& file) {
    return file.results.run.compiler_flags == merged.compiler_flags;
  };
  if (std::ranges::all_of(files, has_those)) return;
  merged.compiler_flags = {};
  for (auto& [path, results] : files) {
    for (CaseResult& result : results.cases) {
      if (!result.launch.has("compiler-flags")) {
        result.launch.set("compiler-flags", flags_of(results.run));
      }
    }
  }
}

// Trials are numbered within one run, so among other files' cases they are cases like the rest.
void forget_searches(Files& files, RunInfo& merged) {
  merged.search.reset();
  for (ResultsFile& file : files) {
    for (CaseResult& result : file.results.cases) result.trial.reset();
  }
}

// "1", "1 and 3", "0 to 5 and 9"
std::string gaps_text(const std::map<int, std::vector<std::string>>& present, int shards) {
  std::vector<std::string> parts;
  int next = 0;
  const auto gap_until = [&](int end) {
    if (end - next > 8) parts.push_back(fmt::format("{} to {}", std::exchange(next, end), end - 1));
    for (; next < end; ++next) parts.push_back(std::to_string(next));
    next = end < shards ? end + 1 : end;
  };
  for (const auto& entry : present) gap_until(entry.first);
  gap_until(shards);
  return list_of(parts);
}

// Returns whether it found a repeat.
bool take_stock_of_shards(const Files& files, Merged& merged) {
  const int shards = files.front().results.run.shards;
  const auto is_same_split = [shards](const ResultsFile& f) {
    return f.results.run.shards == shards;
  };
  if (shards == 1 || !std::ranges::all_of(files, is_same_split)) return false;

  std::map<int, std::vector<std::string>> present;
  for (const auto& [path, results] : files) {
    present[results.run.shard].push_back(path);
    if (!results.run.partial) continue;
    merged.warnings.push_back(fmt::format("shard {}/{} in {} is partial: it was stopped after {}",
                                          results.run.shard, shards, path,
                                          count_of(results.cases.size(), "case")));
  }
  for (const auto& [shard, paths] : present) {
    if (paths.size() == 1) continue;
    merged.warnings.push_back(fmt::format("shard {}/{} is repeated, in {}; each case counts once",
                                          shard, shards, list_of(paths)));
  }
  if (const auto absent = shards - std::ssize(present); absent > 0) {
    const std::string gaps = gaps_text(present, shards);
    merged.missing = absent == 1 ? fmt::format("shard {}/{} is missing", gaps, shards)
                                 : fmt::format("shards {} of {} are missing", gaps, shards);
    merged.warnings.push_back(merged.missing);
  }
  return present.size() < files.size();
}

// Returns how many cases were there already.
std::size_t gather_cases(Files& files, bool is_one_sweep, std::vector<CaseResult>& cases) {
  struct Place {
    std::size_t position;
    const ResultsFile* file;
  };
  std::map<std::string, Place> places;
  std::size_t repeats = 0;
  for (ResultsFile& file : files) {
    for (CaseResult& result : file.results.cases) {
      const std::string key = is_one_sweep ? std::to_string(result.index) : case_key(result);
      const Place& place = places.try_emplace(key, Place{cases.size(), &file}).first->second;
      if (place.file == &file) {
        if (!is_one_sweep) result.index = cases.size();
        cases.push_back(std::move(result));
        continue;
      }
      ++repeats;
      CaseResult& kept = cases[place.position];
      const bool says_more =
          has_failed(result) ? !has_failed(kept) : kept.status == Status::skipped;
      result.index = kept.index;
      if (says_more) kept = std::move(result);
    }
    file.results.cases = std::vector<CaseResult>();
  }
  return repeats;
}

void sort_by_index(std::vector<CaseResult>& cases) {
  std::multimap<std::size_t, CaseResult*> order;
  for (CaseResult& result : cases) order.emplace(result.index, &result);
  std::vector<CaseResult> sorted;
  sorted.reserve(cases.size());
  for (const auto& entry : order) sorted.push_back(std::move(*entry.second));
  cases = std::move(sorted);
}

}  // namespace

Merged merge_results(Files files) {
  Merged merged;
  RunInfo& run = merged.results.run;
  std::vector<CaseResult>& cases = merged.results.cases;
  run = files.front().results.run;
  bool is_one_sweep = !run.sweep.empty() && !run.search;
  for (const ResultsFile& file : files) {
    require_mergeable(files.front(), file);
    const RunInfo& part = file.results.run;
    is_one_sweep = is_one_sweep && part.sweep == run.sweep && !part.search &&
                   part.compiler_flags == run.compiler_flags;
    run.started = std::min(run.started, part.started);
    run.partial = run.partial || part.partial;
    if (run.why_no_loop_figures.empty()) run.why_no_loop_figures = part.why_no_loop_figures;
    run.explained = run.explained || part.explained;
    // The report may claim only the checks that every case has had.
    run.checked_unoptimised = run.checked_unoptimised && part.checked_unoptimised;
    if (part.orders.size() < run.orders.size()) run.orders = part.orders;
    for (const std::string& macro : part.macros) {
      if (std::ranges::count(run.macros, macro) == 0) run.macros.push_back(macro);
    }
    for (const SourceText& source : part.sources) {
      if (std::ranges::count(run.sources, source) == 0) run.sources.push_back(source);
    }
  }
  compare_code(files, merged);
  tell_builds_apart(files, run);
  forget_searches(files, run);
  const bool named_repeats = take_stock_of_shards(files, merged);
  if (const std::size_t repeats = gather_cases(files, is_one_sweep, cases);
      repeats > 0 && !named_repeats) {
    merged.warnings.push_back("the files have " + count_of(repeats, "repeated case") +
                              "; each counts once. `gpuhost compare` sets two runs side by side");
  }
  if (is_one_sweep) {
    sort_by_index(cases);
    run.command = without_shard_options(run.command);
    run.partial = cases.size() < run.sweep_cases;
  } else {
    run.sweep.clear();
    run.partial = run.partial || !merged.missing.empty();
    run.sweep_cases = run.partial ? 0 : cases.size();
    if (!run.command.empty()) {
      merged.warnings.push_back(
          "these are separate runs, and the report names only the command of " +
          files.front().path);
    }
  }
  if (const std::vector<std::string> devices = devices_of(cases); devices.size() > 1) {
    merged.warnings.push_back("the cases ran on different devices: " + list_of(devices));
  }
  run.shard = 0;
  run.shards = 1;
  return merged;
}

}  // namespace gpuhost
