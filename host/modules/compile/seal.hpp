// A plugin that is SEALED keeps its own sources from the learner's files, so that a learner cannot
// have its serial reference or its tuned kernel do the work.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// Throws a BuildError for a source of any kind, and for a header of the exercise's that the starter
// does not include.
void refuse_sealed_header(const Recipe& recipe, const std::string& path);

// Throws a BuildError if the learner's objects use something of the exercise's objects that the
// starter and its headers do not name.
void refuse_sealed_symbols(const Recipe& recipe, const std::vector<std::string>& learners_objects,
                           const std::vector<std::string>& exercises_objects);

}  // namespace gpuhost
