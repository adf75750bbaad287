// Fills marks into a course's own export from Canvas or Moodle, so that it can be imported again.
#pragma once

#include "host/modules/teach/rosters/form.hpp"

#include <optional>
#include <string>
#include <vector>

namespace gpuhost {

struct RosterMark {
  std::string name;
  std::string id;  // empty unless from Canvas or Moodle

  // score / max_score. It is empty if grading was interrupted or the submission is another shard's,
  // and the learner's row is then neither filled in nor listed as missing.
  std::optional<double> share;

  std::string comment;  // plain text for the learner, which may have several lines
};

struct FilledRoster {
  std::string text;  // CSV in UTF-8, with no byte-order mark
  std::vector<std::string> without_submission;
  std::vector<std::string> warnings;
};

class Roster {
 public:
  // Reads and checks the file at once, before anyone is graded. `assignment` is the value of
  // --assignment, and may be empty. Throws InputError.
  Roster(const std::string& path, const std::string& assignment, const std::string& plugin);

  // Grades are scaled to the export's own maximum, or to `max_score` if it names none.
  FilledRoster fill(const std::vector<RosterMark>& marks, double max_score) const;

 private:
  rosters::Form form_;
};

}  // namespace gpuhost
