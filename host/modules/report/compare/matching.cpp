#include "host/modules/report/compare/matching.hpp"

#include "host/modules/report/content/cases.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace gpuhost {
namespace {

// The gap before a kernel starts on a GPU is steady within one process, but differs by nearly this
// much between processes, so no interval shows it.
constexpr double drift_of_a_launch = 0.5e-6;

double traced_launches(const CaseResult& result) {
  if (result.on_host || result.emulated) return 0;
  return static_cast<double>(
      std::ranges::count_if(result.kernels, [](const KernelRecord& k) { return k.seconds > 0; }));
}

bool is_within_noise(const CaseResult& before, const CaseResult& after) {
  const double drift =
      drift_of_a_launch * std::min(traced_launches(before), traced_launches(after));
  return after.seconds.overlaps(before.seconds) ||
         std::abs(after.seconds.median - before.seconds.median) <= drift;
}

enum class TimeKind { none, measured, estimated, emulated };

TimeKind kind_of_time(const CaseResult& result) {
  if (!result.timed()) return TimeKind::none;
  if (result.estimated) return TimeKind::estimated;
  return result.emulated ? TimeKind::emulated : TimeKind::measured;
}

Match judge(const CaseResult& before, const CaseResult& after, double threshold) {
  Match match{&before, &after};
  if (before.status != Status::ok) {
    match.change = after.status == Status::ok ? Change::mended : Change::unverified;
  } else if (after.status != Status::ok) {
    match.change = Change::broken;
  } else if (kind_of_time(before) != kind_of_time(after)) {
    match.change = Change::incomparable;
  } else if (before.timed() && before.seconds.median > 0) {
    match.ratio = after.seconds.median / before.seconds.median;
    const double limit = (1 + threshold) * (1 + 1e-12);  // exactly the threshold is not beyond it
    if (match.ratio > limit || match.ratio * limit < 1) {
      match.change = is_within_noise(before, after) ? Change::noise
                     : match.ratio > 1              ? Change::slower
                                                    : Change::faster;
    }
  }
  return match;
}

std::string backends_of(const std::vector<CaseResult>& cases) {
  std::vector<std::string> backends;
  for (const CaseResult& result : cases) {
    if (std::ranges::count(backends, result.backend) == 0) backends.push_back(result.backend);
  }
  return list_of(backends);
}

void warn_of_differences(const Results& before, const Results& after, RunComparison& comparison) {
  const auto warn = [&](const char* what, const std::string& old_one, const std::string& new_one) {
    if (old_one == new_one || old_one.empty() || new_one.empty()) return;
    comparison.warnings.push_back(
        fmt::format("the {} differ: {}, then {}", what, old_one, new_one));
  };
  const RunInfo& a = before.run;
  const RunInfo& b = after.run;
  warn("back ends", backends_of(before.cases), backends_of(after.cases));
  warn("devices", list_of(devices_of(before.cases)), list_of(devices_of(after.cases)));
  warn("GPUs of the estimates", a.device.estimated_for, b.device.estimated_for);
  if (const auto count =
          std::ranges::count(comparison.matches, Change::incomparable, &Match::change)) {
    comparison.warnings.push_back(
        "the times of " + count_of(count, "case") +
        " are not compared, since only one is an estimate, is emulated or was taken at all");
  }
  warn("drivers", a.device.driver, b.device.driver);
  warn("toolkits", a.device.toolkit, b.device.toolkit);
  warn("memory kinds", a.memory, b.memory);
  warn("cache modes", a.cache, b.cache);
  warn("modes", a.checked ? "--check" : "timing", b.checked ? "--check" : "timing");
  warn("sources", kernels_of(a), kernels_of(b));
  warn("compiler flags", flags_of(a), flags_of(b));
  if (!a.command.empty() && !b.command.empty()) {
    warn("seeds", std::to_string(a.seed), std::to_string(b.seed));
  }
  if (std::ranges::any_of(comparison.matches, [](const Match& m) { return m.after->on_host; })) {
    warn("host processors", a.processor, b.processor);
  }
  if (a.partial) comparison.warnings.emplace_back("the old results are partial");
  if (b.partial) comparison.warnings.emplace_back("the new results are partial");
}

void warn_of_host_drift(const Results& after, RunComparison& comparison) {
  const auto is_slower_on_host = [](const Match& m) {
    return m.change == Change::slower && m.after->on_host;
  };
  if (after.run.device.emulated || std::ranges::none_of(comparison.matches, is_slower_on_host)) {
    return;
  }
  comparison.warnings.emplace_back(
      "times on the host drift with the machine's load; --variant can leave those cases out");
}

void warn_of_lone_samples(RunComparison& comparison) {
  const auto is_lone = [](const Timing& time) {
    return time.samples.size() == 1 && time.low == time.high;
  };
  const auto count = std::ranges::count_if(comparison.matches, [&](const Match& match) {
    return match.change == Change::slower && !match.after->estimated &&
           (is_lone(match.before->seconds) || is_lone(match.after->seconds));
  });
  if (count == 0) return;
  comparison.warnings.push_back("the noise is unknown for " + count_of(count, "slower case") +
                                " with a single sample; run both again with --samples 10");
}

}  // namespace

std::string_view to_string(Change change) {
  constexpr std::array names{"same",   "noise",  "faster",     "slower",
                             "broken", "mended", "unverified", "incomparable"};
  return names.at(static_cast<std::size_t>(change));
}

std::size_t RunComparison::regressions() const {
  return static_cast<std::size_t>(std::ranges::count_if(matches, &Match::is_regression));
}

RunComparison compare_results(const Results& before, const Results& after, double threshold) {
  std::multimap<std::string, std::size_t> waiting;
  for (std::size_t i = 0; i < before.cases.size(); ++i) {
    waiting.emplace(case_key(before.cases[i]), i);
  }

  RunComparison comparison{threshold};
  std::vector<bool> matched(before.cases.size());
  for (const CaseResult& result : after.cases) {
    const std::string key = case_key(result);
    const auto found = waiting.lower_bound(key);
    if (found == waiting.end() || found->first != key) {
      comparison.only_after.push_back(&result);
      continue;
    }
    comparison.matches.push_back(judge(before.cases[found->second], result, threshold));
    matched[found->second] = true;
    waiting.erase(found);
  }
  for (std::size_t i = 0; i < matched.size(); ++i) {
    if (!matched[i]) comparison.only_before.push_back(&before.cases[i]);
  }
  warn_of_differences(before, after, comparison);
  warn_of_host_drift(after, comparison);
  warn_of_lone_samples(comparison);
  return comparison;
}

}  // namespace gpuhost
