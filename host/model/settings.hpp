// What the command line asks for, as plain data, so that nothing else need know how it was typed.
#pragma once

#include "host/model/backend.hpp"
#include "plugin_api/src/facts.hpp"

#include <map>

namespace gpuhost {

// What the user asked for, already read as the options' types.
struct PlanRequest {
  std::map<std::string, std::vector<Value>> given;
  std::vector<std::string> variants;  // empty: the default ones
  bool checking = false;
  bool grading = false;
  bool for_learner = false;
  std::vector<OptionFacts> macros;  // that --define sets, and the exercise does not declare
  bool searching = false;           // plan spaces, and only the first case of each
};

// What all cases of a sweep have in common.
struct RunSettings {
  std::string library;
  std::string backend;
  BackendSettings device;
  std::uint64_t seed = 0;
  std::size_t samples = 0;  // 0: as many as it takes
  double timeout = 0;
  bool concludes = true;     // false under `grade`, and for a case that is only being repeated
  bool only_counts = false;  // of cases that a GPU has timed already
  bool exclusive = false;    // the device serves one process at a time
  std::vector<std::uint64_t> orders{0};  // for each case; see Backend::set_order
  std::string literal_library;           // for one more run of each case; see Target::literal
};

// Part `index` of `count`, from 0.
struct Shard {
  int index = 0;
  int count = 1;
};

// What shapes the HTML, Markdown and PDF reports.
struct ReportSettings {
  std::string title;
  std::string author;
  std::string notes;  // the user's own text
  std::string paper;  // "letter" or "a4"
};

}  // namespace gpuhost
