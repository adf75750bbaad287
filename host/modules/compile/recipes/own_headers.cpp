#include "host/modules/compile/recipes/own_headers.hpp"

#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <algorithm>
#include <filesystem>

namespace gpuhost {

namespace fs = std::filesystem;

std::string read_learner_source(const std::string& path) {
  return replace_all(read_source(path), "#include \"given/", "#include \"");
}

std::map<std::string, std::string> own_headers(const Recipe& recipe,
                                               const std::vector<std::string>& learner_files) {
  struct File {
    fs::path name, path;
    fs::path root;  // no header may lie outside it
  };
  std::vector<File> pending;
  for (std::size_t i = 0; i < learner_files.size(); ++i) {
    const std::string& name = recipe.learner_sources[i];
    const std::string path = fs::weakly_canonical(learner_files[i]);
    const bool is_laid_out_alike = path.ends_with("/" + name);
    pending.push_back({name, path,
                       is_laid_out_alike ? fs::path(path.substr(0, path.size() - name.size()))
                                         : fs::path(path).parent_path()});
  }

  std::map<std::string, std::string> headers;
  std::error_code ignored;
  while (!pending.empty()) {
    const File file = pending.back();
    pending.pop_back();
    for (const std::string& included : includes_in(read_learner_source(file.path))) {
      const fs::path name = (file.name.parent_path() / included).lexically_normal();
      const fs::path path = fs::weakly_canonical(file.path.parent_path() / included, ignored);
      const bool is_inside =
          !is_outside(name.string()) && path.string().starts_with((file.root / "").string());
      const bool is_the_exercises = std::ranges::count(recipe.learner_sources, name.string()) > 0 ||
                                    fs::exists(recipe.path_of(name), ignored) ||
                                    fs::exists(recipe.path_of(included), ignored);
      if (!is_inside || is_the_exercises || is_translation_unit(name.string()) ||
          !fs::is_regular_file(path, ignored)) {
        continue;
      }
      if (headers.emplace(name, path).second) pending.push_back({name, path, file.root});
    }
  }
  return headers;
}

std::vector<std::string> with_own_headers(const Recipe& recipe,
                                          std::vector<std::string> learner_files) {
  for (const auto& [name, path] : own_headers(recipe, learner_files)) learner_files.push_back(path);
  return learner_files;
}

}  // namespace gpuhost
