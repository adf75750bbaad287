// `grade` writes the rules to a file, and names that in the environment. From then on each worker
// confines itself as it starts, and each compiler that reads a learner's file is started confined.
// The process that drives them runs none of a learner's code, so it stays outside, with the cache,
// the seed and the results.
#pragma once

#include "host/model/command.hpp"

namespace gpuhost {

// All paths but the inputs' are absolute.
struct ConfinementRules {
  Arguments readable;  // files, and folders with all that is below them
  Arguments hidden;    // these are cut out of any readable folder that holds them
  Arguments inputs;    // some of the readable ones as they were typed, which works in a worker too
};

std::string to_bytes(const ConfinementRules& rules);

// Whether the environment names any rules, and those rules.
bool has_confinement_rules();
ConfinementRules read_confinement_rules();

// The command that runs `command` under the rules, if there are any. It may then write only in the
// folder in which it is started, and may also read `more_readable`.
Arguments confined_command(const Arguments& command, const Arguments& more_readable);

// Later versions restrict more. It is 0 where the kernel has no Landlock.
int landlock_version();

}  // namespace gpuhost
