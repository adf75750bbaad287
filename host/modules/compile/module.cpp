#include "host/model/module_interfaces.hpp"
#include "host/modules/compile/builder.hpp"
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/confine/rules/rules.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/support/temporary_folder.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

// A confined worker cannot read the cache, which holds the whole class's work. It can read TMPDIR.
HeldFile within_reach(const HeldFile& library) {
  const auto folder = std::make_shared<TemporaryFolder>();
  const std::string name = std::filesystem::path(library.path).filename();
  return {folder->write(name, cache::contents_of(library)),
          std::shared_ptr<const int>(folder, nullptr)};
}

class CompileModule final : public Compiler {
 public:
  Recipe read_recipe(const std::string& path) const override { return gpuhost::read_recipe(path); }

  std::string fingerprint(const Recipe& recipe, Flavor flavor) const override {
    Fingerprint code;
    code.add_all(recipe.definitions)
        .add(environment_variable(flavor == Flavor::cuda ? "GPUHOST_NVCCFLAGS"
                                                         : "GPUHOST_CXXFLAGS"));
    std::vector<std::string> files;
    for (const auto* names : {&recipe.sources, &recipe.cuda_sources, &recipe.learner_sources}) {
      files.insert(files.end(), names->begin(), names->end());
    }
    for (const auto& names : {files, headers_of(recipe, files)}) {
      for (const std::string& name : names) code.add_file(recipe.path_of(name));
    }
    return code.hex();
  }

  Parameters extra_flags(const Recipe& recipe, Flavor flavor) const override {
    Arguments variables;
    if (flavor == Flavor::cuda) {
      variables = {"GPUHOST_NVCCFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    }
    const auto is_for_cxx = [&](const std::string& name) {
      return is_translation_unit(name) && (flavor != Flavor::cuda || !name.ends_with(".cu"));
    };
    if (std::ranges::any_of(recipe.sources, is_for_cxx) ||
        std::ranges::any_of(recipe.learner_sources, is_for_cxx)) {
      variables.emplace_back("GPUHOST_CXXFLAGS");
    }
    Parameters flags;
    for (const std::string& variable : variables) {
      const std::string value(trim(environment_variable(variable.c_str())));
      if (!value.empty()) flags.set(variable, value);
    }
    return flags;
  }

  Arguments users_of(const std::string& macro, const Recipe& recipe,
                     const Arguments& learner_files) const override {
    return users_of_macro(macro, recipe, learner_files);
  }

  std::string why_not(Target target) const override { return Toolchain::why_not(target); }

  HeldFile compile(const Recipe& recipe, Target target,
                   const BuildOptions& options) const override {
    const HeldFile library = build_plugin(recipe, target, options);
    return has_confinement_rules() ? within_reach(library) : library;
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::CompileModule)
