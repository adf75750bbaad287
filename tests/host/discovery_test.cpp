#include "tests/host/probe.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/process.hpp>

#include <filesystem>

using namespace gpuhost;
using namespace gpuhost::testing;

namespace {

std::string built(const std::string& name) {
  const auto suites = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return read_file(suites / "../plugins" / name, 1 << 28);
}

}  // namespace

TEST_CASE("junk and foreign libraries are named and passed over without being loaded") {
  const TemporaryFolder folder;
  folder.write("junk.cpu.so", "not a library");
  folder.write("cut.cpu.so", built("probe.cpu.so").substr(0, 5000));
  folder.write("foreign.cpu.so", built("strangers/foreign.so"));
  folder.write("future.cpu.so", built("strangers/future.so"));
  const Outcome outcome = run_gpuhost({"list", "--plugin-dir", folder.path()});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing("tells the tests what the host did"));
  CHECK(outcome.err == Containing("junk.cpu.so: it is not a 64-bit shared library"));
  CHECK(outcome.err == Containing("cut.cpu.so: it is cut short"));
  CHECK(outcome.err == Containing("foreign.cpu.so: it exports no exercise"));
  CHECK(outcome.err == Containing("skipping future"));
  CHECK(outcome.err.find("foreign code ran") == std::string::npos);
}

TEST_CASE("a plugin of another API version is refused with the advice to rebuild it") {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_exercise(folder.write("future.cpu.so", built("strangers/future.so")), "cpu");
  CHECK(outcome.status == 3);
  CHECK(outcome.err == Containing("version 9999"));
  CHECK(outcome.err == Containing("rebuild it"));
}

TEST_CASE("the first plugin of a name wins and the current folder is never searched") {
  const TemporaryFolder folder;
  folder.write("probe.cpu.so", built("strangers/future.so"));
  CHECK(probe({"--plugin-dir", folder.path()}).err == Containing("version 9999"));
  CHECK(run_exercise("probe", "cpu", {}, {folder.path()}).status == 0);
  const Outcome empty_item =
      run_exercise("probe", "cpu", {}, {folder.path(), {{"GPUHOST_PLUGIN_PATH", ":"}}});
  CHECK(empty_item.err == Containing("no plugin 'probe'"));
}

TEST_CASE("only a plugin that yields its name comes after a folder and only after an exercise") {
  const TemporaryFolder home;
  const auto help_of = [&](const std::string& name) {
    const Outcome outcome = run_gpuhost({"--plugin", name, "--help"}, {home.path()});
    return outcome.out + outcome.err;
  };
  const std::string built_help = help_of("guards");
  REQUIRE(built_help == Containing("--variant"));

  home.write("guards/results.json", "{}");
  CHECK(help_of("guards") == built_help);
  home.write("guards/kernels.cu", "__global__ void left_to_the_learner() {}\n");
  CHECK(help_of("guards") == built_help);
  home.write("guards/kernels.cu", "int main() {}\n");
  CHECK(help_of("guards") == built_help);

  const std::string own = "#error the folder was compiled\nGPUHOST_PLUGIN(\"own\", Own)\n";
  home.write("guards/kernels.cu", own);
  CHECK(help_of("guards") == Containing("the folder was compiled"));
  home.write("guards/CMakeLists.txt", "gpuhost_add_plugin(own SOURCES lost.cu YIELDS_NAME)");
  CHECK(help_of("guards") == Containing("names lost.cu, which is not there"));
  home.write("probe/kernels.cu", own);
  CHECK(help_of("probe") == Containing("--variant"));
}

TEST_CASE("a library runs from any path") {
  const TemporaryFolder folder;
  folder.write("d\xC3\xA9j\xC3\xA0 vu/probe.cpu.so", built("probe.cpu.so"));
  CHECK(run_exercise("d\xC3\xA9j\xC3\xA0 vu/probe.cpu.so", "cpu", {}, {folder.path()}).status == 0);
}

TEST_CASE("the executable links neither CUDA nor Cairo nor compiled Boost") {
  const Finished libraries = run_program({{"ldd", executable()}});
  CHECK(libraries.out == Containing("libc.so"));
  for (const char* name : {"cuda", "cairo", "libfmt"}) {
    CHECK(libraries.out.find(name) == std::string::npos);
  }
  if (GPUHOST_HAS_STATIC_BOOST == 0) return skip("the rest passed, but this Boost is only shared");
  CHECK(libraries.out.find("boost") == std::string::npos);
}
