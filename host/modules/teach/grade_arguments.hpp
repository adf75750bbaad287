// The command line that `grade` and `autograder` share.
#pragma once

#include "host/cli/options.hpp"
#include "host/modules/teach/grading/assignment.hpp"

namespace gpuhost {

struct SortedArguments {
  Arguments own;
  Arguments for_runs;
  std::string folder;
};

// Tells the options of `grade` itself from those that it hands to every run.
SortedArguments sort_arguments(const Arguments& arguments, OptionSet known);

// The words, with only what follows the sign of an option such as --input=a.npy.
Arguments values_among(const Arguments& words);

// The options that say how a submission is judged, and what they ask for. The second loads the
// plugin, and throws an InputError for a mistake in them or in a rubric.
OptionSet assignment_options();
Assignment read_assignment(const GivenOptions& given, const Arguments& for_runs);

}  // namespace gpuhost
