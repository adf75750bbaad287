#include "host/modules/compile/tools/link.hpp"

#include "host/modules/confine/rules/rules.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/support/temporary_folder.hpp>

namespace gpuhost {
namespace {

// A single .cu file has nowhere to name its libraries, and each one's functions start with its
// name.
std::vector<std::string> libraries_missed_in(const std::string& log) {
  std::vector<std::string> libraries;
  for (const std::string name : {"cublasLt", "cublas", "curand", "cufft", "cusparse", "cusolver"}) {
    if (contains(log, "undefined reference to `" + name)) libraries.push_back("-l" + name);
  }
  return libraries;
}

// What -L and -l may lead to. An archive's code is copied, so a change to it needs a new link.
std::vector<std::string> archives_named_in(const std::vector<std::string>& command) {
  std::vector<std::string> archives;
  for (const std::string& folder : command) {
    if (!folder.starts_with("-L")) continue;
    for (const std::string& library : command) {
      if (!library.starts_with("-l")) continue;
      archives.push_back(folder.substr(2) + "/lib" + library.substr(2) + ".a");
    }
  }
  return archives;
}

}  // namespace

HeldFile link_objects(const LinkRecipe& recipe, const Toolchain& toolchain, const Limits& limits) {
  Fingerprint identity = toolchain.linker_identity().add_all(recipe.command);
  for (const std::string& file : archives_named_in(recipe.command)) identity.add_file(file);
  for (const std::string& word : recipe.command) {
    if (word.ends_with(".o") || word.ends_with(".a")) identity.add_file(word);
  }
  const std::string name = identity.hex() + recipe.suffix;
  if (const auto product = cache::find(name)) return *product;

  const TemporaryFolder work;
  std::vector<std::string> command = recipe.command;
  command.insert(command.end(), {"-o", "product"});
  if (recipe.has_learners_code) {
    std::vector<std::string> objects = command;
    std::erase_if(objects, [](const std::string& word) { return !word.ends_with(".o"); });
    command = confined_command(command, objects);
  }
  Supervised run = run_tool(command, work.path(), limits);
  const std::vector<std::string> missed = libraries_missed_in(run.output);
  if (run.status != 0 && toolchain.flavor() == Flavor::cuda && !missed.empty()) {
    for (const std::string& library : missed) command.push_back(toolchain.library_word(library));
    run = run_tool(command, work.path(), limits);
  }
  recipe.check(run.status == 0, run.output);
  HeldFile product = store_product(name, work / "product");
  cache::trim();
  return product;
}

}  // namespace gpuhost
