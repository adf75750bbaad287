// Pairs the cases of two runs, and labels each pair's change.
#pragma once

#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

enum class Change {
  same,   // within the threshold
  noise,  // beyond the threshold, but not beyond the noise
  faster,
  slower,       // a regression
  broken,       // a regression: it was verified, and no longer is
  mended,       // the other way round
  unverified,   // in both
  incomparable  // the times are of different kinds, or there is only one
};
std::string_view to_string(Change change);

struct Match {
  const CaseResult* before = nullptr;
  const CaseResult* after = nullptr;
  Change change = Change::same;
  double ratio = 0;  // the new median over the old; 0 unless both have one

  bool is_regression() const { return change == Change::slower || change == Change::broken; }
};

// It points into the two results.
struct RunComparison {
  double threshold = 0;  // 0.05 for 5%
  std::vector<Match> matches;
  std::vector<const CaseResult*> only_before;
  std::vector<const CaseResult*> only_after;
  std::vector<std::string> warnings;

  std::size_t regressions() const;
};

// Cases match where plugin, variant and parameters do.
RunComparison compare_results(const Results& before, const Results& after, double threshold);

}  // namespace gpuhost
