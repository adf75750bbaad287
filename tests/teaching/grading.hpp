// Runs `gpuhost grade` on the exercises `scale` and `pair`, and reads its JSON.
#pragma once

#include "teaching.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace teaching {

using gpuhost::TemporaryFolder;
using gpuhost::testing::Arguments;
using gpuhost::testing::Containing;
using gpuhost::testing::Outcome;

// By the submission's name.
using Rows = std::map<std::string, nlohmann::json>;

// With a cache of its own, so that no other test's judgements are recalled.
inline Outcome run_in(const TemporaryFolder& home, const Arguments& command) {
  return gpuhost::testing::run_gpuhost(command,
                                       {home.path(), {{"XDG_CACHE_HOME", home / ".cache"}}});
}

inline Outcome grade(const TemporaryFolder& home, const Arguments& options,
                     const std::string& download = "class") {
  Arguments command{"grade", download, "--plugin", "scale", "--backend", "cpu"};
  command.insert(command.end(), options.begin(), options.end());
  return run_in(home, command);
}

inline Outcome grade_pair(const TemporaryFolder& home, const std::string& backend,
                          const Arguments& options) {
  Arguments command{"grade", "class", "--plugin", "pair", "--backend", backend};
  command.insert(command.end(), options.begin(), options.end());
  return run_in(home, command);
}

inline Rows rows_of(const std::string& json) {
  Rows rows;
  const auto root = nlohmann::json::parse(json);
  for (const auto& row : root.at("submissions")) rows[row.at("name")] = row;
  return rows;
}

inline void check_row(const Rows& rows, const std::string& name, const std::string& status,
                      const std::string& message = "") {
  INFO(name << ": " << rows.at(name).dump());
  CHECK(rows.at(name).at("status").get<std::string>() == status);
  CHECK(rows.at(name).at("message").get<std::string>() == Containing(message));
}

}  // namespace teaching
