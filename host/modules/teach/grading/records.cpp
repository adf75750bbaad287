#include "host/modules/teach/grading/records.hpp"

#include "host/modules/compile/tools/toolchain.hpp"
#include "host/modules/confine/rules/rules.hpp"
#include "host/modules/teach/grading/confinement.hpp"
#include "host/system/installation.hpp"
#include "host/system/machine.hpp"

#include <fmt/core.h>
#include <gpuhost/support/results_json.hpp>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>
#include <tuple>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

// By their sizes and times, since all of gpuhost and a teacher's data are much to read. The folder
// of the plugins is passed over, so that installing another changes nothing.
void add_stamps(Fingerprint& print, const fs::path& root) {
  std::set<fs::path> files{root};
  std::error_code ignored;
  for (fs::recursive_directory_iterator walk(root, ignored); walk != end(walk);
       walk.increment(ignored)) {
    if (walk->path() == library_folder() + "/plugins") walk.disable_recursion_pending();
    files.insert(walk->path());
  }
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file, ignored)) continue;
    print.add(fmt::format("{} {} {}", file.string(), fs::file_size(file, ignored),
                          fs::last_write_time(file, ignored).time_since_epoch().count()));
  }
}

// What is kept of a Judgement, for both writing and reading it.
auto fields_of(auto& judgement) {
  return std::tie(judgement.status, judgement.message, judgement.log, judgement.cases,
                  judgement.checked_cases, judgement.wall_seconds, judgement.why_stopped,
                  judgement.explanations);
}

// Unlike JSON text, CBOR carries messages that are no UTF-8.
std::string bytes_of(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace

Records::Records(const Assignment& assignment, const Arguments& gpus)
    : recalls_(!assignment.again) {
  Fingerprint& print = circumstances_;
  print.add_all(gpus).add(processor_name()).add_all(assignment.run_options).add(assignment.backend);
  print.add(fmt::format("{} {} {} {} {} {}", assignment.check, assignment.build_seconds,
                        assignment.case_seconds, assignment.memory, assignment.confinement == "off",
                        landlock_version()));
  for (const auto& [name, value] : plain_environment()) {
    if (name != "PATH") print.add(name).add(value);  // the compilers that it leads to follow
  }
  for (const Target target :
       {Target{Flavor::cpu}, Target{.flavor = Flavor::cuda, .simulated = true}}) {
    if (!Toolchain::why_not(target).empty()) continue;
    print.add(Toolchain(target).compiler_identity(target.simulated).hex());
  }
  for (const std::string& path : {executable_path(), library_folder(), gpu_folder()}) {
    add_stamps(print, path);
  }
  for (const std::string& input : assignment.inputs) add_stamps(print, fs::absolute(input));

  for (const auto& libraries : {assignment.recipe.libraries, assignment.recipe.cuda_libraries}) {
    for (const std::string& name : libraries) add_stamps(print, assignment.recipe.path_of(name));
  }

  const Plugin& plugin = assignment.plugin;
  if (!plugin.built) {
    print.add(fingerprint_of(plugin, Flavor::cuda))
        .add(assignment.recipe.is_sealed ? "sealed" : "");
    return;
  }
  for (const std::string& library : files_of(plugin)) add_stamps(print, library);
  add_stamps(print, assignment.recipe.folder);
}

std::string Records::name_of(const std::string& what) const {
  return Fingerprint(circumstances_).add(what).hex() + ".graded";
}

std::string Records::recall(const std::string& what) const {
  const std::optional<HeldFile> entry = recalls_ ? cache::find(name_of(what)) : std::nullopt;
  return entry ? cache::contents_of(*entry) : "";
}

void Records::keep(const std::string& what, const SolutionRun& run) const {
  cache::store(name_of(what), bytes_of(Json::array({run.results, run.seconds, run.peak_memory})));
}

std::optional<SolutionRun> Records::solution_run(const std::string& what) const {
  const std::string bytes = recall(what);
  if (bytes.empty()) return {};
  const Json list = Json::from_cbor(bytes);
  return SolutionRun{list[0].get<Results>(), list[1], list[2]};
}

void Records::keep(const std::string& what, const Judgement& judgement) const {
  cache::store(name_of(what), bytes_of(fields_of(judgement)));
}

std::optional<Judgement> Records::judgement(const std::string& what) const {
  const std::string bytes = recall(what);
  if (bytes.empty()) return {};
  const Json list = Json::from_cbor(bytes);
  Judgement judgement;
  std::size_t next = 0;
  std::apply([&](auto&... field) { (list.at(next++).get_to(field), ...); }, fields_of(judgement));
  return judgement;
}

}  // namespace gpuhost
