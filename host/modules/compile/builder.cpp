#include "host/modules/compile/builder.hpp"

#include "host/modules/compile/jobs/parallel.hpp"
#include "host/modules/compile/recipes/macros.hpp"
#include "host/modules/compile/recipes/own_headers.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/compile/seal.hpp"
#include "host/modules/compile/tools/link.hpp"
#include "host/system/strings.hpp"

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The exercise's come first, so that its inline functions win over a learner's of the same name.
std::vector<SourceFile> read_sources(const Recipe& recipe, Flavor flavor, const Words& learners) {
  std::vector<SourceFile> sources;
  const auto add = [&](const std::string& name, const std::string& path, bool is_learners) {
    sources.push_back(
        {name, path, is_learners ? read_learner_source(path) : read_source(path), is_learners});
  };
  for (const std::string& name : recipe.sources) add(name, recipe.path_of(name), false);
  if (flavor == Flavor::cuda) {
    for (const std::string& name : recipe.cuda_sources) add(name, recipe.path_of(name), false);
  }
  for (std::size_t i = 0; i < recipe.learner_sources.size(); ++i) {
    const std::string& name = recipe.learner_sources[i];
    add(name, learners.empty() ? recipe.path_of(name) : fs::weakly_canonical(learners[i]).string(),
        !learners.empty());
  }
  for (const auto& [name, path] : own_headers(recipe, learners)) add(name, path, true);
  return sources;
}

// A learner's files may include one another, so what one of them uses counts for all.
bool is_user(const std::string& macro, const SourceFile& source,
             const std::vector<SourceFile>& sources, const Recipe& recipe) {
  return std::ranges::any_of(sources, [&](const SourceFile& file) {
    const bool counts = &file == &source || (source.is_learners && file.is_learners);
    return counts && uses_macro(macro, recipe, file.name, file.text);
  });
}

HeldFile compile_source(const SourceFile& source, const std::vector<SourceFile>& sources,
                        const Recipe& recipe, const Toolchain& toolchain,
                        const BuildOptions& options) {
  std::map<std::string, std::string> macros = options.macros;
  std::erase_if(macros,
                [&](const auto& one) { return !is_user(one.first, source, sources, recipe); });
  const bool is_for_hopper = std::ranges::count(recipe.hopper_sources, source.name) > 0;
  ObjectRecipe object{.source = source,
                      .prologue = macro_prologue(macros, recipe, source.text),
                      .command = toolchain.compile_command(source.name, is_for_hopper),
                      .is_nvcc = toolchain.uses_nvcc(source.name),
                      .folders = toolchain.include_folders(),
                      .explain = explain_compile_error};
  for (const std::string& definition : recipe.definitions) {
    object.command.push_back(definition.starts_with("-D") ? definition : "-D" + definition);
  }
  object.folders.insert(object.folders.begin(), recipe.folder);
  const std::string own_folder = fs::path(recipe.path_of(source.name)).parent_path();
  if (own_folder != recipe.folder) object.folders.insert(object.folders.begin(), own_folder);
  // A learner's files may include one another.
  for (const SourceFile& file : sources) {
    if (&file != &source && source.is_learners && file.is_learners) {
      object.companions.push_back(&file);
    }
  }
  if (recipe.is_sealed && source.is_learners) {
    object.admit_header = [&](const std::string& path) {
      // nvcc lists the learner's own files too, since the copies name them in #line.
      const auto is_own = [&](const SourceFile& file) {
        return file.is_learners && file.path == path;
      };
      if (fs::exists(path) && std::ranges::none_of(sources, is_own)) {
        refuse_sealed_header(recipe, path);
      }
    };
  }
  return compile_object(object, toolchain, options);
}

struct LinkInput {
  std::string path;
  bool holds_kernels = false;
  bool is_learners = false;
};

HeldFile link_plugin(std::vector<LinkInput> objects, const std::vector<SourceFile>& sources,
                     const Recipe& recipe, const Toolchain& toolchain, const Limits& limits) {
  const Flavor flavor = toolchain.flavor();
  Words learners;
  Words exercises;
  for (const LinkInput& one : objects) (one.is_learners ? learners : exercises).push_back(one.path);
  if (recipe.is_sealed && !learners.empty()) refuse_sealed_symbols(recipe, learners, exercises);

  // As in gpuhost_add_plugin(): an inline function must keep its checked form.
  std::stable_partition(objects.begin(), objects.end(),
                        [](const LinkInput& object) { return object.holds_kernels; });
  Words inputs(objects.size());
  std::ranges::transform(objects, inputs.begin(), &LinkInput::path);
  for (const Words& libraries :
       {flavor == Flavor::cuda ? recipe.cuda_libraries : Words{}, recipe.libraries}) {
    for (const std::string& library : libraries) {
      inputs.push_back(library.starts_with('-') ? toolchain.library_word(library)
                                                : recipe.path_of(library));
    }
  }

  Words command = toolchain.link_command(inputs);
  command.emplace_back(link_checks);
  const auto check = [&](bool succeeded, const std::string& log) {
    check_link(succeeded, log, sources);
  };
  return link_objects({command, "." + to_string(flavor) + ".so", check, !learners.empty()},
                      toolchain, limits);
}

}  // namespace

Words users_of_macro(const std::string& macro, const Recipe& recipe, const Words& learner_files) {
  const std::vector<SourceFile> sources = read_sources(recipe, Flavor::cuda, learner_files);
  Words names;
  for (const SourceFile& source : sources) {
    if (is_user(macro, source, sources, recipe)) names.push_back(source.name);
  }
  return names;
}

HeldFile build_plugin(const Recipe& recipe, Target target, const BuildOptions& options) {
  const Flavor flavor = target.flavor;
  const Toolchain toolchain(target);
  const std::vector<SourceFile> sources = read_sources(recipe, flavor, options.learner_files);
  std::vector<HeldFile> compiled(sources.size());
  try {
    for_each_in_parallel(sources.size(), options.jobs, [&](std::size_t i) {
      if (!is_translation_unit(sources[i].name)) return;
      compiled[i] = compile_source(sources[i], sources, recipe, toolchain, options);
    });
  } catch (const BuildError&) {
    cache::trim();
    throw;
  }

  std::vector<LinkInput> objects;
  if (const auto prebuilt = recipe.objects.find(flavor); prebuilt != recipe.objects.end()) {
    for (const std::string& name : prebuilt->second) {
      objects.push_back({recipe.path_of(name), contains(name, ".cu.")});
    }
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!compiled[i].pin) continue;
    objects.push_back({compiled[i].path, sources[i].name.ends_with(".cu"), sources[i].is_learners});
  }
  return link_plugin(objects, sources, recipe, toolchain, options.limits);
}

}  // namespace gpuhost
