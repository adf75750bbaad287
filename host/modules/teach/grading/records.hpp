// What earlier gradings have found, kept in the cache of builds. A record's name is a fingerprint
// of all that could change it, so grading again runs only what is new.
#pragma once

#include "host/modules/teach/grading/assignment.hpp"
#include "host/system/fingerprint.hpp"

#include <optional>

namespace gpuhost {

// The run of the exercise's own code in one pass.
struct SolutionRun {
  Results results;
  double seconds = 0;
  std::size_t peak_memory = 0;
};

class Records {
 public:
  // `gpus` are the names of those that the machine has.
  Records(const Assignment& assignment, const Arguments& gpus);

  // `what` tells a record from the assignment's others.
  std::optional<SolutionRun> solution_run(const std::string& what) const;
  std::optional<Judgement> judgement(const std::string& what) const;
  void keep(const std::string& what, const SolutionRun& run) const;
  void keep(const std::string& what, const Judgement& judgement) const;

 private:
  std::string name_of(const std::string& what) const;
  std::string recall(const std::string& what) const;  // empty if there is none

  Fingerprint circumstances_;
  bool recalls_;
};

}  // namespace gpuhost
