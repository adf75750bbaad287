#include "host/modules/compile/tools/toolchain.hpp"

#include "host/modules/compile/tools/architectures.hpp"
#include "host/system/installation.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string library_file(const std::string& name) { return library_folder() + "/" + name; }

// What CMake noted when it built gpuhost; see ../CMakeLists.txt.
const Words& setting(const std::string& name) {
  static const auto settings = [] {
    const std::string path = library_file("toolchain.json");
    try {
      return nlohmann::json::parse(read_file(path, 1 << 20)).get<std::map<std::string, Words>>();
    } catch (const nlohmann::json::exception&) {
      throw MachineError(path + " is damaged; build or install gpuhost again");
    }
  }();
  return settings.at(name);
}

std::string runnable(const std::string& program) {
  if (program.find('/') == std::string::npos) return find_program(program);
  return access(program.c_str(), X_OK) == 0 ? fs::absolute(program).string() : "";
}

// The user's choice, else the one that built gpuhost, else the machine's.
std::string choose_compiler(const char* variable, const std::string& name,
                            const std::string& otherwise) {
  if (const std::string chosen = environment_variable(variable); !chosen.empty()) {
    return runnable(chosen);
  }
  const std::string own = setting(name).empty() ? "" : runnable(setting(name)[0]);
  return own.empty() ? otherwise : own;
}

std::string find_cxx() { return choose_compiler("GPUHOST_CXX", "cxx", find_program("g++")); }

// What install-nvcc has put in the user's folder comes before the machine's, which may be too old.
std::string find_nvcc() {
  std::string data = environment_variable("XDG_DATA_HOME");
  if (!data.starts_with('/')) data = environment_variable("HOME") + "/.local/share";
  const std::string installed = runnable(data + "/gpuhost/cuda/bin/nvcc");
  return choose_compiler("GPUHOST_NVCC", "nvcc",
                         installed.empty() ? find_cuda_tool("nvcc") : installed);
}

std::string lacking(const char* variable, const std::string& otherwise) {
  const std::string chosen = environment_variable(variable);
  return chosen.empty() ? otherwise
                        : fmt::format("{} is '{}', which is not a program", variable, chosen);
}

// 13 for CUDA 13.0; 0 if it does not tell its release. Throws unless it knows C++20.
int major_release_of(const std::string& nvcc) {
  const std::string banner = run_program({{nvcc, "--version"}}, 30).out;
  const std::size_t at = banner.find("release ");
  int major = 0;
  int minor = 0;
  if (at == std::string::npos || std::sscanf(&banner[at], "release %d.%d", &major, &minor) != 2 ||
      major >= 12) {
    return major;
  }
  throw MachineError(fmt::format(
      "{} is too old: it is of CUDA {}.{}, and C++20 needs CUDA 12.0 or later; set GPUHOST_NVCC to "
      "a newer nvcc, or have {} install one",
      nvcc, major, minor, nvcc_installer()));
}

// The user's choice, else the GPU in use. Without one the code is only read, as by `gpuhost sass`.
// The PTX that gpuhost's own build keeps for older GPUs would then just rule out newer intrinsics.
Words cuda_architectures(Target target) {
  if (target.simulated) return {"90"};
  Words chosen = words_of(replace_all(environment_variable("CUDAARCHS"), ";", " "));
  if (!chosen.empty()) return chosen;
  if (target.compute_capability == 0) chosen = setting("cuda_architectures");
  std::erase_if(chosen, [](const std::string& one) { return one.ends_with("-virtual"); });
  return chosen.empty() ? Words{"native"} : chosen;
}

Words cuda_library_folders(const std::string& nvcc) {
  std::error_code ignored;
  const fs::path toolkit = fs::canonical(nvcc, ignored).parent_path().parent_path();
  Words folders{toolkit / "lib64", toolkit / "lib"};
  append(folders, setting("cuda_libraries"));
  std::erase_if(folders, [&](const std::string& folder) {
    return !fs::exists(folder + "/libcudart.so", ignored);
  });
  return folders;
}

// Programs are too large to read on every run.
std::string stamp_of(const std::string& program) {
  struct stat facts {};
  stat(program.c_str(), &facts);
  return fmt::format("{} {} {} {}", program, facts.st_size, facts.st_mtim.tv_sec,
                     facts.st_mtim.tv_nsec);
}

void add_variables(Fingerprint& identity, const std::vector<const char*>& names) {
  for (const char* name : names) identity.add(environment_variable(name));
}

}  // namespace

Words words_of(const std::string& text) {
  Words words;
  for (const std::string_view word : split(text, ' ')) {
    if (!trim(word).empty()) words.emplace_back(trim(word));
  }
  return words;
}

// -Wl, would take a path apart at its commas.
Words library_folder_words(const std::string& folder) {
  return {"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder};
}

std::string Toolchain::why_not(Target target) {
  try {
    const Toolchain toolchain(target);
    return "";
  } catch (const MachineError& error) {
    return error.what();
  }
}

Toolchain::Toolchain(Target target) : target_(target) {
  for (const std::string& part : {library_file("toolchain.json"), library_file("cuda2cpp"),
                                  installation_root() + "/include/gpuhost/exercise.hpp"}) {
    if (fs::exists(part)) continue;
    throw MachineError("compiling needs " + part + "; install gpuhost in full");
  }
  cxx_ = find_cxx();
  if (cxx_.empty()) {
    throw MachineError(lacking(
        "GPUHOST_CXX", "compiling needs a C++20 compiler; install g++, or set GPUHOST_CXX"));
  }
  if (flavor() != Flavor::cuda) return;
  nvcc_ = find_nvcc();
  if (nvcc_.empty()) {
    throw MachineError(lacking("GPUHOST_NVCC", "there is no nvcc; " + nvcc_installer() +
                                                   " installs one for you, or set GPUHOST_NVCC"));
  }
  static const int major = major_release_of(nvcc_);
  cuda_major_ = major;
  architecture_flags_ =
      gpuhost::architecture_flags(cuda_architectures(target), nvcc_, target.compute_capability);
}

bool Toolchain::uses_nvcc(const std::string& source) const {
  return flavor() == Flavor::cuda && source.ends_with(".cu");
}

Words Toolchain::nvcc_command() const {
  Words command{nvcc_};
  for (const std::string& host : setting("cuda_host_compiler")) {
    if (!runnable(host).empty()) command.push_back("-ccbin=" + host);
  }
  return command;
}

// At -O1 a variable that nothing has set stays a register that nothing has written, and a local
// array stays in memory. At -O3 nvcc may drop the whole kernel, and -O0 runs several times slower.
// The usual build has shown the warnings.
Words Toolchain::optimiser_flags() const {
  return target_.literal ? Words{"-Xcicc", "-O1", "-w"} : Words{};
}

Words Toolchain::emulator_flags() const { return {"-isystem", library_file("include")}; }

Words Toolchain::compile_command(const std::string& source, bool for_hopper) const {
  if (uses_nvcc(source)) {
    Words command = nvcc_command();
    append(command, setting("cuda_flags"));
    append(command, for_hopper && !is_simulated() ? with_all_of_hopper(architecture_flags_)
                                                  : architecture_flags_);
    append(command, optimiser_flags());
    append(command, words_of(environment_variable("GPUHOST_NVCCFLAGS")));
    return command;
  }
  Words command{cxx_};
  if (source.ends_with(".cu")) {
    command = {library_file("cuda2cpp"), cxx_};
    append(command, emulator_flags());
    append(command, setting(to_string(flavor()) + "_flags"));
  } else {
    append(command, setting("cxx_flags"));
  }
  append(command, words_of(environment_variable("GPUHOST_CXXFLAGS")));
  return command;
}

Words Toolchain::include_folders() const {
  Words folders{installation_root() + "/include"};
  append(folders, setting("includes"));
  return folders;
}

Words Toolchain::link_command(const Words& inputs) const {
  Words command{cxx_, "-shared"};
  append(command, inputs);
  append(command, {"-Xlinker", "--version-script=" + library_file("exports.map"),
                   library_file("libgpuhost_api.a")});
  append(command, runtime_link_words());
  return command;
}

Words Toolchain::runtime_link_words() const {
  Words words = setting(to_string(flavor()) + "_link_flags");
  const bool is_cuda = flavor() == Flavor::cuda;
  for (const auto& folder : is_cuda ? cuda_library_folders(nvcc_) : Words{library_folder()}) {
    append(words, library_folder_words(folder));
  }
  words.emplace_back(is_cuda ? "-lcudart" : "-lgpuhost_cpu");
  return words;
}

std::string Toolchain::library_word(const std::string& option) const {
  if (!is_simulated() || !option.starts_with("-l") || option == "-lcudart") return option;
  const std::string name = option.substr(2);
  // cuRAND's number has stayed the same over CUDA's releases.
  const std::string stand_in =
      library_file(fmt::format("sim/lib{}.so.{}", name, name == "curand" ? 10 : cuda_major_));
  return fs::exists(stand_in) ? stand_in : option;
}

Fingerprint Toolchain::compiler_identity(bool is_nvcc) const {
  Fingerprint identity;
  identity.add(version()).add(stamp_of(cxx_));
  add_variables(identity, {"CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"});
  if (!is_nvcc) return identity.add_file(library_file("cuda2cpp"));

  identity.add(stamp_of(nvcc_)).add(stamp_of(find_program("gcc")));
  add_variables(identity, {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"});
  return identity;
}

Fingerprint Toolchain::linker_identity() const {
  Fingerprint identity;
  identity.add(version()).add(stamp_of(cxx_));
  add_variables(identity, {"LIBRARY_PATH"});
  for (const char* name : {"exports.map", "libgpuhost_api.a", "libgpuhost_cpu.so"}) {
    identity.add_file(library_file(name));
  }
  return identity;
}

}  // namespace gpuhost
