// The folders that `gpuhost new` writes, from share/gpuhost/templates.
#pragma once

#include "host/model/recipe.hpp"

namespace gpuhost {

// Contents, by path within the folder.
using FolderContents = std::map<std::string, std::string>;

// The template of this name, with each @KEY@ replaced.
std::string filled_template(const std::string& name,
                            const std::map<std::string, std::string>& blanks);

FolderContents new_plugin_files(const std::string& name);

// `plugin_options` name the plugin on a command line, in the starter's folder.
FolderContents starter_files(const std::string& name, const Recipe& recipe,
                             const std::vector<std::string>& plugin_options, bool hides_answers);

// Makes the folder, or fills an empty one. After a failure nothing is left of it.
void write_new_folder(const std::string& folder, const FolderContents& files);

}  // namespace gpuhost
