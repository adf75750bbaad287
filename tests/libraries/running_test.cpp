// What `gpuhost run` makes of a program's calls to the stand-ins.
#include <gpuhost/testing.hpp>

namespace gpuhost::testing {
namespace {

TEST_CASE("a missing function is named, and --check sees which elements a stand-in writes") {
  const auto run = [](const std::string& way, bool checked = true) {
    Arguments words{"run",       source_folder() + "/tests/libraries/program.cu",
                    "-lcublas",  "-lcurand",
                    "--backend", "sim"};
    if (checked) words.emplace_back("--check");
    words.insert(words.end(), {"--", way});
    return run_gpuhost(words);
  };
  const Outcome missing = run("missing", false);
  CHECK(missing.status == 3);
  CHECK(missing.err == Containing("does not have cublasSdgmm"));

  const Outcome whole = run("whole");
  CHECK_MESSAGE(whole.status == 0, whole.err);
  const Outcome gaps = run("gaps");
  CHECK(gaps.status == 1);
  CHECK(gaps.err == Containing("uninitialized-read: read of element 1 (byte 4) of the allocation"));
  const Outcome overrun = run("overrun");
  CHECK(overrun.status == 1);
  CHECK(overrun.err == Containing("cublasScopy_v2: 60 bytes from"));
}

}  // namespace
}  // namespace gpuhost::testing
