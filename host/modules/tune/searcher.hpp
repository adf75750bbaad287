// The search among the cases of one variant and problem. search/ chooses the points; this makes
// cases of them, has them run, and has the best few run again before it names one.
#pragma once

#include "host/modules/tune/bench.hpp"
#include "host/modules/tune/objective.hpp"
#include "host/modules/tune/search/search.hpp"

namespace gpuhost::tune {

struct TriedCase {
  PlannedCase planned;
  CaseResult result;
};

// What all searches of a run share.
struct SearchContext {
  Bench& bench;
  Worker& planner;  // it has planned the spaces, and asks the exercise about their points
  const PluginFacts& facts;
  Objective objective;
  std::size_t most_trials = 0;
  std::uint64_t seed = 0;
};

double combinations_in(const SearchSpace& space);

class Searcher {
 public:
  // `earlier` are the trials of a search that this one goes on with, in their order.
  Searcher(const SearchContext& context, const SweepPlan& plan, std::size_t index,
           std::vector<TriedCase> earlier);

  // Throws Interrupted or MachineError, and then keeps what has been tried.
  void run();

  // Its `best` is a position among the cases.
  SearchOutcome outcome() const;
  const std::vector<TriedCase>& cases() const { return cases_; }

 private:
  std::vector<PlannedCase> cases_at(const std::vector<Point>& points) const;
  std::vector<bool> allows(const std::vector<Point>& points) const;
  std::optional<Point> point_of(const Parameters& values) const;
  Parameters values_at(const Point& point) const;
  std::optional<double> cost_of(const CaseResult& result) const;
  std::vector<std::size_t> best_first() const;
  std::string stage() const;
  std::size_t trials_spent() const;

  void explore();
  bool try_case(const Point& point, const PlannedCase& planned);
  void hold_finals();
  void run_again(const std::vector<std::size_t>& finalists);

  const SearchContext& context_;
  std::size_t index_;
  SearchSpace space_;
  CaseResult first_;  // it has the variant and the problem
  std::vector<Axis> axes_;
  std::optional<Point> defaults_;
  bool keeps_own_values_ = true;  // of the parameters that are not searched

  std::vector<TriedCase> cases_;
  std::vector<Trial> trials_;  // the search's view of them
  std::map<std::string, std::size_t> by_parameters_;
  std::optional<std::size_t> winner_;
  bool is_finished_ = false;
};

}  // namespace gpuhost::tune
