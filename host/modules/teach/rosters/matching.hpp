// Finds whose a submission is. A grade in the wrong row is worse than none, so nothing is guessed.
#pragma once

#include "host/modules/teach/rosters/form.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <string>

namespace gpuhost::rosters {

struct Match {
  std::set<std::size_t> learners;  // among the form's; several for a group, or if it is in doubt
  std::string doubt;               // why the submission cannot be filled in; empty if it can
};

class Matcher {
 public:
  explicit Matcher(const Form& form);  // which must outlive it
  Match find(const std::string& name, const std::string& id) const;

 private:
  using Index = std::map<std::string, std::set<std::size_t>>;

  Match find_by_id(const std::string& name, const std::string& id) const;

  const Form& form_;
  Index ids_, aliases_, groups_;
};

}  // namespace gpuhost::rosters
