#pragma once

#include "host/driver/worker.hpp"

namespace gpuhost {

struct Sweep {
  std::vector<CaseResult> results;  // fewer than were planned after Ctrl-C or an error
  std::size_t planned = 0;
  std::string stage;  // shown as its progress, in place of the count of cases
  std::vector<std::string> closing_lines;
  std::exception_ptr error;  // to be thrown once the results are saved
  bool is_cut_short = false;

  std::set<std::string> keys_seen;
  std::set<std::string> warnings_shown;
};

// Does the work. What stops it is noted in the sweep, so that the results so far can be saved.
void until_stopped(Sweep& sweep, const std::function<void()>& work);

// Adds these cases to the sweep, and gives each a status, whatever it does to the worker.
// `gives_up_after_timeout` skips the other cases of a variant that hangs.
void run_cases(Sweep& sweep, Worker& worker, const RunSettings& settings,
               const std::vector<PlannedCase>& cases, bool gives_up_after_timeout);

}  // namespace gpuhost
