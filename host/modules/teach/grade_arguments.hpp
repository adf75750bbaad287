// The command line that `grade` and `autograder` share.
#pragma once

#include "host/cli/options.hpp"
#include "host/modules/teach/grading/assignment.hpp"

#include <optional>

namespace gpuhost {

struct GradingCommand {
  GivenOptions given;  // the command's own
  Arguments for_runs;
  std::string path;  // its operand
  Assignment assignment;
};

// The options that say how a submission is judged.
OptionSet assignment_options();

// Loads the plugin, and tells the command's own options from those that it hands to every run. It
// is empty after --help. Throws an InputError for a mistake in the options or in a rubric.
std::optional<GradingCommand> read_grading_command(const Arguments& arguments,
                                                   const OptionSet& options,
                                                   const std::string& usage);

// The words, with only what follows the sign of an option such as --input=a.npy.
Arguments values_among(const Arguments& words);

}  // namespace gpuhost
