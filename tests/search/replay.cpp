// Replays the search on a space that was measured in full, so that it can be judged without a GPU.
//
//   search_replay SPACE.csv FIRST_SEED SEEDS
//
// After its header, the file has a row for each allowed case: the values of the parameters, then
// the time, which is left out if the case failed.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include "host/modules/tune/search/search.hpp"

namespace gpuhost::tune {
namespace {

constexpr std::size_t budgets[] = {100, 200};

struct Table {
  std::vector<Axis> axes;
  std::map<Point, std::optional<double>> times;
  double optimum = HUGE_VAL;
};

Table read_table(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path);
  const std::size_t axis_count = std::ranges::count(line, ',');

  std::map<std::vector<double>, std::optional<double>> rows;
  std::vector<std::set<double>> values(axis_count);
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    std::vector<double> row(axis_count);
    for (std::size_t axis = 0; axis < axis_count; ++axis) {
      if (!(fields >> row[axis])) throw std::runtime_error(path + " has a row that lacks a number");
      values[axis].insert(row[axis]);
    }
    double time = 0;
    rows[row] = fields >> time ? std::optional(time) : std::nullopt;
  }

  Table table;
  for (const std::set<double>& numbers : values) {
    table.axes.push_back({numbers.size(), {numbers.begin(), numbers.end()}});
  }
  for (const auto& [row, time] : rows) {
    Point point;
    for (std::size_t axis = 0; axis < axis_count; ++axis) {
      const std::vector<double>& numbers = table.axes[axis].numbers;
      point.push_back(std::ranges::lower_bound(numbers, row[axis]) - numbers.begin());
    }
    table.times[point] = time;
    table.optimum = std::min(table.optimum, time.value_or(HUGE_VAL));
  }
  if (table.optimum == HUGE_VAL) throw std::runtime_error(path + " has no row with a time");
  return table;
}

struct Figures {
  // For each budget and seed, the speed of the best case found, as a percentage of the optimum's.
  std::map<std::size_t, std::vector<double>> percentages;
  std::vector<double> milliseconds;  // For each choice.
};

void replay(const Table& table, std::uint64_t seed, Figures& figures) {
  // An exercise's rules run in another process. The table answers at once, so their time is added.
  double rules_milliseconds = 0;
  const auto is_in_table = [&](const std::vector<Point>& points) {
    rules_milliseconds += 0.1 + 0.01 * points.size();
    std::vector<bool> answers(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) answers[i] = table.times.contains(points[i]);
    return answers;
  };

  Search search(table.axes, is_in_table, seed);
  std::vector<Trial> trials;
  double best = HUGE_VAL;
  for (const std::size_t budget : budgets) {
    while (trials.size() < budget) {
      rules_milliseconds = 0;
      const auto start = std::chrono::steady_clock::now();
      const std::vector<Point> points = search.next(trials, 1);
      const std::chrono::duration<double, std::milli> taken =
          std::chrono::steady_clock::now() - start;
      figures.milliseconds.push_back(taken.count() + rules_milliseconds);
      if (points.empty()) break;
      trials.push_back({points.front(), table.times.at(points.front())});
      best = std::min(best, trials.back().cost.value_or(HUGE_VAL));
    }
    figures.percentages[budget].push_back(100 * table.optimum / best);
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void print_figures(const Table& table, std::uint64_t first_seed, int seeds) {
  if (seeds < 1) throw std::runtime_error("SEEDS must be at least 1");
  Figures figures;
  for (int i = 0; i < seeds; ++i) replay(table, first_seed + i, figures);
  std::printf("%-24s", "gpuhost");
  for (const auto& [budget, percentages] : figures.percentages) {
    const double mean = std::accumulate(percentages.begin(), percentages.end(), 0.0) / seeds;
    std::printf("%11.1f%%%11.1f%%", median(percentages), mean);
  }
  std::printf("   a choice takes %.1f ms, at most %.1f ms\n", median(figures.milliseconds),
              std::ranges::max(figures.milliseconds));
}

}  // namespace
}  // namespace gpuhost::tune

int main(int argc, char** argv) {
  using namespace gpuhost::tune;
  try {
    if (argc != 4) throw std::runtime_error("expected SPACE.csv FIRST_SEED SEEDS");
    print_figures(read_table(argv[1]), std::stoull(argv[2]), std::stoi(argv[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "search_replay: %s\n", error.what());
    return 2;
  }
}
