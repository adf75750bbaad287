// Runs the exercise in tiles/.
#pragma once

#include <gpuhost/testing.hpp>

#include <filesystem>

namespace gpuhost::testing {

// All these tests share a cache, so that the exercise's own file is compiled once.
inline Surroundings with_cache(Surroundings around = {}) {
  const auto tests = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  around.environment.insert(around.environment.begin(), {"XDG_CACHE_HOME", tests / "tune/cache"});
  return around;
}

inline std::string tiles_folder() { return source_folder() + "/tests/tune/tiles"; }

inline Outcome tiles(const Arguments& arguments, const std::string& backend = "cpu",
                     const Surroundings& around = {}) {
  return run_exercise("tiles", backend, arguments, with_cache(around));
}

// "32 ok, 7 skipped"
inline std::string verdicts_by(const std::string& parameter, const Results& results) {
  std::string text;
  for (const CaseResult& result : results.cases) {
    text += text.empty() ? "" : ", ";
    text += result.launch.has(parameter) ? result.launch.text(parameter) : "-";
    text += " " + std::string(to_string(result.status));
  }
  return text;
}

}  // namespace gpuhost::testing
