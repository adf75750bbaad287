// A teacher's own exercise is not installed with gpuhost, so a starter or an autograder takes it
// along.
#pragma once

#include "host/driver/plugin.hpp"
#include "host/modules/teach/starters/scaffold.hpp"

namespace gpuhost {

enum class Copy { without_solution, with_solution };

struct ExerciseCopy {
  FolderContents files;
  std::vector<std::string> options;  // that name it, where it lies in `folder`
};

// Of a built plugin, its libraries and its kit. Of one that is given as source, its sources with
// their headers, and a CMakeLists.txt that names them. Throws InputError.
ExerciseCopy copy_exercise(const Plugin& plugin, const Recipe& recipe, const std::string& folder,
                           Copy what);

// Adds a file, or all the files below a folder, under this name.
void add_files(FolderContents& files, const std::string& name, const std::string& path);

}  // namespace gpuhost
