// The headers that a learner has written, and hands in beside the files that the exercise asks for.
#pragma once

#include "host/model/recipe.hpp"

#include <map>

namespace gpuhost {

// The text of a learner's file. An editor finds the exercise's headers in the starter's given/, and
// the compiler finds them without it.
std::string read_learner_source(const std::string& path);

// The path of each that the files include, directly or not, by its name within the plugin. Where
// the exercise has a file of that name, the learner's is left out. Throws InputError.
std::map<std::string, std::string> own_headers(const Recipe& recipe,
                                               const std::vector<std::string>& learner_files);

// The learner's files, and after them the paths of those headers.
std::vector<std::string> with_own_headers(const Recipe& recipe,
                                          std::vector<std::string> learner_files);

}  // namespace gpuhost
