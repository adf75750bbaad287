#include "host/reports/comparison.hpp"

#include <gpuhost/support/results_json.hpp>

#include <nlohmann/json.hpp>

namespace gpuhost {
namespace {

nlohmann::ordered_json side_json(const CaseResult* result) {
  if (result == nullptr) return nullptr;
  nlohmann::ordered_json side{{"status", to_string(result->status)},
                              {"emulated", result->emulated}};
  if (result->timed()) side["seconds"] = result->seconds.median;
  return side;
}

nlohmann::ordered_json match_json(const Match& match, std::string_view change) {
  const CaseResult& either = match.after != nullptr ? *match.after : *match.before;
  nlohmann::ordered_json json{{"plugin", either.plugin},           {"variant", either.variant},
                              {"parameters", either.parameters()}, {"old", side_json(match.before)},
                              {"new", side_json(match.after)},     {"change", change}};
  if (match.ratio > 0) json["ratio"] = match.ratio;
  return json;
}

}  // namespace

std::string comparison_json(const RunComparison& comparison) {
  nlohmann::ordered_json cases;
  for (const Match& match : comparison.matches) {
    cases.push_back(match_json(match, to_string(match.change)));
  }
  for (const CaseResult* gone : comparison.only_before) {
    cases.push_back(match_json({.before = gone}, "unmatched"));
  }
  for (const CaseResult* added : comparison.only_after) {
    cases.push_back(match_json({.after = added}, "unmatched"));
  }
  const nlohmann::ordered_json whole{{"format", 1},
                                     {"threshold", comparison.threshold},
                                     {"regressions", comparison.regressions()},
                                     {"warnings", comparison.warnings},
                                     {"cases", cases}};
  return whole.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace gpuhost
