// The points that an exercise gives. share/docs/grading.md describes the file.
#pragma once

#include "plugin_api/src/facts.hpp"

#include <gpuhost/results.hpp>

#include <map>

namespace gpuhost {

// For one variant. These values hold where no file says otherwise.
struct Points {
  double result = 10;
  double check = 4;
  double techniques = 8;  // shared among those that the variant requires, if any
  double speed = 3;

  // Multiples of the solution's time: up to the first the speed earns all, and from the second
  // none.
  double full_speed = 1.25;
  double zero_speed = 4;
};

class Rubric {
 public:
  // All that this file says wins over the files before it. Throws an InputError for a mistake in
  // it, such as a variant or a parameter that the plugin does not have.
  void read(const std::string& path, const PluginFacts& plugin);

  // Throws an InputError if the last file weighs a case that is none of these.
  void require_cases_among(const std::vector<CaseResult>& cases) const;

  Points points_of(const std::string& variant) const;
  double weight_of(const CaseResult& result) const;

 private:
  struct Setting {
    std::string variant;  // empty for all
    double Points::*member;
    double value;
  };
  struct Weight {
    std::string place;  // for messages
    std::map<std::string, std::string> parameters;
    double value = 1;

    bool fits(const CaseResult& result) const;
  };

  void add_setting(const std::string& variant, const std::string& key, const std::string& text,
                   const std::string& place);
  void add_weight(const std::string& heading, double value, const std::string& place,
                  const PluginFacts& plugin);

  std::vector<Setting> settings_;  // a later one wins
  std::vector<Weight> weights_;    // likewise
  std::size_t first_weight_of_last_file_ = 0;
};

}  // namespace gpuhost
