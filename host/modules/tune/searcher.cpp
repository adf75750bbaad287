#include "host/modules/tune/searcher.hpp"

#include "host/system/console.hpp"
#include "host/system/interrupt.hpp"
#include "host/system/machine.hpp"
#include "host/system/stopwatch.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <utility>

namespace gpuhost::tune {
namespace {

constexpr std::size_t most_finalists = 4;
constexpr std::size_t final_rounds = 3;  // odd, so that one of them is the median

// An exercise that adjusts its parameters can make one case of many points. Those cost no trial, so
// something else must end a search that finds nothing new.
constexpr std::size_t most_repeats_in_a_row = 200;

// A variant whose first cases all lack the objective is taken never to have it.
constexpr std::ptrdiff_t most_without_objective = 8;

Axis axis_of(const std::vector<Value>& values) {
  Axis axis{values.size()};
  if (std::ranges::count(values, Value::Type::text, &Value::type) > 0) return axis;
  for (const Value& value : values) axis.numbers.push_back(value.number());
  return axis;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

double combinations_in(const SearchSpace& space) {
  double count = 1;
  for (const auto& [name, values] : space.dimensions) count *= static_cast<double>(values.size());
  return count;
}

Searcher::Searcher(const SearchContext& context, const SweepPlan& plan, std::size_t index,
                   std::vector<TriedCase> earlier)
    : context_(context),
      index_(index),
      space_(plan.spaces[index]),
      first_(plan.cases[index].result),
      cases_(std::move(earlier)) {
  Parameters defaults;
  for (const auto& [name, values] : space_.dimensions) {
    axes_.push_back(axis_of(values));
    const OptionFacts* const option = context.facts.find_option(name);
    if (values.size() == 1) {
      defaults.set(name, values.front());
      const bool is_own = option != nullptr && !option->defaults.empty() &&
                          option->defaults.front() == values.front();
      keeps_own_values_ = keeps_own_values_ && is_own;
    } else if (option != nullptr && !option->defaults.empty()) {
      defaults.set(name, option->defaults.front());
    }
  }
  defaults_ = point_of(defaults);

  for (std::size_t i = 0; i < cases_.size(); ++i) {
    CaseResult& result = cases_[i].result;
    SearchTrial& trial = result.trial.value();
    trial.is_fastest = false;
    by_parameters_[result.launch.to_string()] = i;
    std::optional<Point> point = point_of(trial.chosen);
    if (!point) point = point_of(result.launch);
    trial.is_set_aside = !point;
    if (point) trials_.push_back({*point, cost_of(result)});
  }
}

std::optional<Point> Searcher::point_of(const Parameters& values) const {
  Point point;
  for (const auto& [name, choices] : space_.dimensions) {
    const auto found =
        values.has(name) ? std::ranges::find(choices, values.value(name)) : choices.end();
    if (found == choices.end()) return std::nullopt;
    point.push_back(found - choices.begin());
  }
  return point;
}

Parameters Searcher::values_at(const Point& point) const {
  Parameters values;
  for (std::size_t i = 0; i < point.size(); ++i) {
    values.set(space_.dimensions[i].first, space_.dimensions[i].second[point[i]]);
  }
  return values;
}

std::size_t Searcher::trials_spent() const {
  return std::ranges::count_if(
      cases_, [](const TriedCase& tried) { return !tried.result.trial->is_set_aside; });
}

std::vector<PlannedCase> Searcher::cases_at(const std::vector<Point>& points) const {
  return context_.planner.ask(PointsQuestion{index_, points, true}).cases;
}

std::vector<bool> Searcher::allows(const std::vector<Point>& points) const {
  return context_.planner.ask(PointsQuestion{index_, points}).allowed;
}

// It goes by the first measurement, so that the final rounds do not change how a search goes on.
std::optional<double> Searcher::cost_of(const CaseResult& result) const {
  const std::optional<double> value = result.trial.value().value;
  if (!value || result.status != Status::ok) return std::nullopt;
  return context_.objective.cost_of(*value);
}

std::vector<std::size_t> Searcher::best_first() const {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    const CaseResult& result = cases_[i].result;
    if (cost_of(result) && !result.trial.value().is_set_aside) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return cost_of(cases_[i].result); });
  return order;
}

std::string Searcher::stage() const {
  std::string text = fmt::format("trial {}/{}", trials_spent() + 1, context_.most_trials);
  if (const std::vector<std::size_t> order = best_first(); !order.empty()) {
    const SearchTrial& best = cases_[order.front()].result.trial.value();
    text += ", best " + context_.objective.text_of(best.value.value());
  }
  return text;
}

void Searcher::run() {
  const std::string problem = first_.problem.to_string();
  console::inform(fmt::format("searching {}{}, in at most {}", first_.variant,
                              problem.empty() ? "" : " at " + problem,
                              count_of(context_.most_trials, "trial")));
  if (const std::size_t set_aside = cases_.size() - trials_spent()) {
    console::inform("the file has " + count_of(set_aside, "trial") +
                    " with other values, which will be kept but cannot win");
  }
  explore();
  if (cases_.empty()) {
    // The exercise rules out every point, and the first tells why.
    const PlannedCase first = cases_at({Point(axes_.size())}).front();
    cases_.push_back({first, first.result});
    cases_.back().result.trial.emplace();
  }
  hold_finals();
  is_finished_ = true;
}

void Searcher::explore() {
  Search search(
      axes_, [this](const std::vector<Point>& points) { return allows(points); }, context_.seed);
  std::size_t repeats = 0;
  while (trials_spent() < context_.most_trials && repeats < most_repeats_in_a_row) {
    const Stopwatch stopwatch;
    // The exercise's own values come first, so the best is never worse than they are.
    const bool tries_defaults = cases_.empty() && defaults_ && allows({*defaults_}).front();
    const std::vector<Point> points =
        tries_defaults ? std::vector<Point>{*defaults_}
                       : search.next(trials_, context_.most_trials - trials_spent());
    if (points.empty()) return;
    const std::vector<PlannedCase> chosen = cases_at(points);
    console::detail(fmt::format("chose {} in {}", count_of(points.size(), "case"),
                                format_seconds(stopwatch.seconds())));

    context_.bench.sweep.stage = stage();
    if (!std::ranges::all_of(chosen,
                             [&](const auto& one) { return context_.bench.is_ready(one); })) {
      // Idle cores compile the cases that were nearly chosen, since one of them is often next.
      std::vector<PlannedCase> likely =
          cases_at(search.runners_up(static_cast<std::size_t>(usable_cores() - 1) / 2));
      likely.insert(likely.begin(), chosen.begin(), chosen.end());
      context_.bench.compile(likely);
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (interrupt_signal() != 0 || context_.bench.sweep.is_cut_short) throw Interrupted();
      repeats = try_case(points[i], chosen[i]) ? 0 : repeats + 1;
      const auto lacks_objective = [&](const TriedCase& tried) {
        return tried.result.status == Status::ok &&
               !tried.result.metrics.has(context_.objective.name);
      };
      if (best_first().empty() &&
          std::ranges::count_if(cases_, lacks_objective) >= most_without_objective) {
        return;
      }
    }
  }
}

// Returns false for a case that has been tried already.
bool Searcher::try_case(const Point& point, const PlannedCase& planned) {
  const std::string parameters = planned.result.launch.to_string();
  if (const auto known = by_parameters_.find(parameters); known != by_parameters_.end()) {
    cases_[known->second].result.trial.value().is_set_aside = false;
    trials_.push_back({point, cost_of(cases_[known->second].result)});
    return false;
  }
  CaseResult result = context_.bench.measure(planned, stage(), false);
  const std::optional<double> value = context_.objective.value_of(result);
  const bool was_adjusted = point_of(result.launch) != point;
  result.trial = {.number = cases_.size() + 1,
                  .value = value,
                  .chosen = was_adjusted ? values_at(point) : Parameters{}};
  trials_.push_back({point, cost_of(result)});
  by_parameters_[parameters] = cases_.size();
  cases_.push_back({planned, std::move(result)});
  if (value && best_first().front() + 1 == cases_.size()) {
    console::inform(fmt::format("trial {}: {} with {}", cases_.size(),
                                context_.objective.text_of(*value), parameters));
  }
  return true;
}

// Of many noisy measurements the best is likely to be a lucky one. So only fresh ones decide.
void Searcher::hold_finals() {
  for (TriedCase& tried : cases_) tried.result.trial.value().values_again.clear();
  while (!winner_) {
    std::vector<std::size_t> finalists = best_first();
    if (finalists.empty()) return;
    winner_ = finalists.front();
    if (!context_.objective.is_noisy(cases_[*winner_].result)) break;

    winner_.reset();
    finalists.resize(std::min(finalists.size(), most_finalists));
    run_again(finalists);
    std::erase_if(finalists, [&](std::size_t i) { return !cost_of(cases_[i].result); });
    if (finalists.empty()) continue;
    winner_ = std::ranges::min(finalists, {}, [&](std::size_t i) {
      return context_.objective.cost_of(median_of(cases_[i].result.trial.value().values_again));
    });
  }
  cases_[*winner_].result.trial.value().is_fastest = context_.objective.seeks_speed();
}

// The finalists take turns, so that a drift in the GPU's clock meets them all alike. Each then
// keeps the result of its median round, or of a round that it has failed.
void Searcher::run_again(const std::vector<std::size_t>& finalists) {
  std::vector<PlannedCase> planned;
  planned.reserve(finalists.size());
  for (const std::size_t i : finalists) planned.push_back(cases_[i].planned);
  context_.bench.compile(planned);
  console::inform(
      fmt::format("running the best {} again, {} times each", finalists.size(), final_rounds));

  std::vector<std::vector<CaseResult>> rounds(finalists.size());
  for (std::size_t round = 0; round < final_rounds; ++round) {
    for (std::size_t turn = 0; turn < finalists.size(); ++turn) {
      const std::size_t i = (turn + round) % finalists.size();
      const std::string stage = fmt::format("final round {}/{}", round + 1, final_rounds);
      rounds[i].push_back(context_.bench.measure(planned[i], stage, true));
    }
  }

  const auto value_of = [&](const CaseResult& result) {
    return context_.objective.value_of(result);
  };
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    CaseResult& result = cases_[finalists[i]].result;
    SearchTrial trial = result.trial.value();
    for (const CaseResult& again : rounds[i]) {
      if (const auto value = value_of(again)) trial.values_again.push_back(*value);
    }
    std::ranges::stable_sort(rounds[i], {}, value_of);  // those without a value come first
    const bool has_all = trial.values_again.size() == final_rounds;
    result = rounds[i][has_all ? final_rounds / 2 : 0];
    if (!has_all) trial.value.reset();
    result.trial = trial;
  }
}

SearchOutcome Searcher::outcome() const {
  SearchOutcome outcome{.variant = first_.variant,
                        .problem = first_.problem,
                        .combinations = combinations_in(space_),
                        .starts_from_defaults = keeps_own_values_ && defaults_ && !cases_.empty() &&
                                                point_of(cases_.front().result.launch) == defaults_,
                        .is_finished = is_finished_,
                        .best = winner_};
  if (const auto order = best_first(); !winner_ && !order.empty()) outcome.best = order.front();
  const std::vector<double> shares = importance(axes_, trials_);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i].size > 1) outcome.importance.set(space_.dimensions[i].first, shares[i]);
  }
  return outcome;
}

}  // namespace gpuhost::tune
