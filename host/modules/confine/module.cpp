// The two ways in: a worker confines itself, and a compiler is started by `gpuhost confine`.
// rules/rules.hpp says how they come to do so.
#include "host/model/module_interfaces.hpp"
#include "host/modules/confine/calls.hpp"
#include "host/modules/confine/files.hpp"
#include "host/modules/confine/rules/rules.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/support/temporary_folder.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr rlim_t largest_file = rlim_t{1} << 30;

// Of /proc it gets no other process's folder, since the grader's command line has the seed.
constexpr std::array facts_of_the_machine{
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",    "/proc/devices", "/proc/modules",
    "/proc/driver",  "/proc/sys",     "/proc/self",    "/sys",          "/dev/zero",
    "/dev/random",   "/dev/urandom",  "/etc/localtime"};

void confine(FileRights rights) {
  rights.readable.insert(rights.readable.end(), facts_of_the_machine.begin(),
                         facts_of_the_machine.end());
  rights.writable.emplace_back("/dev/null");
  const rlimit size{largest_file, largest_file};
  setrlimit(RLIMIT_FSIZE, &size);
  drop_privileges();
  restrict_files(rights);
  restrict_calls();
}

// Those of NVIDIA's usual driver, of Jetson's and of WSL2.
Arguments gpu_devices() {
  Arguments devices;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/dev", ignored)) {
    for (const char* start : {"nvidia", "nvhost", "nvmap", "nvgpu", "dxg"}) {
      if (entry.path().filename().string().starts_with(start)) devices.push_back(entry.path());
    }
  }
  return devices;
}

// Below `scratch` it makes an empty copy of the way to the current folder, with links to the
// inputs. So a path such as ../data/a.npy leads to its file from there too.
fs::path mirror_current_folder(const fs::path& scratch, const Arguments& inputs) {
  const auto mirrored = [&](const fs::path& path) {
    return scratch / fs::absolute(path).lexically_normal().relative_path();
  };
  fs::path folder = mirrored(fs::current_path());
  fs::create_directories(folder);
  Arguments outer_first = inputs;
  std::ranges::sort(outer_first);
  std::error_code ignored;
  for (const fs::path input : outer_first) {
    const fs::path link = mirrored(input.has_filename() ? input : input.parent_path());
    if (input.is_absolute() || fs::exists(link, ignored)) continue;
    fs::create_directories(link.parent_path(), ignored);
    fs::create_symlink(fs::absolute(input), link, ignored);
  }
  return folder;
}

// `gpuhost confine PATH... -- COMMAND...`, as confined_command() writes it.
int run_confine(const Arguments& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (!has_confinement_rules() || arguments.end() - dashes < 2) {
    throw InputError("`confine` is for `gpuhost grade` to call");
  }
  ConfinementRules rules = read_confinement_rules();
  rules.readable.insert(rules.readable.end(), arguments.begin(), dashes);
  confine({rules.readable, rules.hidden, {fs::current_path()}});
  setenv("CCACHE_DISABLE", "1", 1);  // g++ may really be ccache, whose folder is out of reach

  Arguments command(dashes + 1, arguments.end());
  std::vector<char*> pointers(command.size() + 1);
  std::ranges::transform(command, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers[0], pointers.data());
  throw MachineError("cannot start " + command[0] + ": " + std::strerror(errno));
}

class ConfineModule final : public Confiner {
 public:
  std::vector<Command> commands() const override { return {{"confine", "", "", run_confine}}; }

  // Each graded run has a TMPDIR of its own, in which the worker finds the plugin's library.
  void confine_worker() const override {
    const ConfinementRules rules = read_confinement_rules();
    static const TemporaryFolder scratch;
    FileRights rights{rules.readable, rules.hidden, gpu_devices()};
    rights.readable.push_back(fs::path(scratch.path()).parent_path());

    // CUDA's driver names its threads by writing there.
    rights.writable.insert(rights.writable.end(), {scratch.path(), "/proc/self"});

    fs::current_path(mirror_current_folder(scratch.path(), rules.inputs));
    for (const char* name : {"HOME", "TMPDIR"}) setenv(name, scratch.path().c_str(), 1);
    confine(rights);
  }
};

}  // namespace
}  // namespace gpuhost

GPUHOST_MODULE(gpuhost::ConfineModule)
