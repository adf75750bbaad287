#include "host/modules/report/destinations/destinations.hpp"

#include "host/cli/standard_output.hpp"
#include "host/system/console.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace gpuhost {

bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  if (a == "-" || b == "-") return a == b;
  std::error_code error;
  if (fs::is_character_file(a, error)) return false;  // /dev/null takes any number of outputs
  const auto resolved = [&error](const std::string& path) {
    const fs::path found = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? fs::path(path) : found;
  };
  return resolved(a) == resolved(b);
}

Destinations::Destinations(const GivenOptions& given, const Arguments& options, Arguments inputs)
    : inputs_(std::move(inputs)) {
  for (const std::string& option : options) {
    for (const std::string& path : given.all(option)) add(option, output_path(path));
  }
}

void Destinations::refuse_overwriting_input(const std::string& option,
                                            const std::string& path) const {
  for (const std::string& input : inputs_) {
    if (path == "-" || !is_same_file(path, input)) continue;
    throw InputError(
        fmt::format("--{} {} would overwrite an input; name another file", option, path));
  }
}

void Destinations::add(const std::string& option, const std::string& path) {
  if (path.empty()) {
    throw InputError("--" + option + " needs a file name, or - for standard output");
  }
  for (const auto& [other, other_path] : paths_) {
    if (!is_same_file(path, other_path)) continue;
    if (other == option) return;
    throw InputError(fmt::format("--{} and --{} both write to {}; give each its own file", other,
                                 option, path == "-" ? "standard output" : path));
  }
  refuse_overwriting_input(option, path);
  if (path != "-") require_writable(path);
  paths_.emplace_back(option, path);
}

std::string Destinations::path_of(const std::string& option) const {
  for (const auto& [own, path] : paths_) {
    if (own == option) return path;
  }
  return "";
}

Arguments Destinations::files() const {
  Arguments named;
  for (const auto& [option, path] : paths_) {
    if (path != "-") named.push_back(path);
  }
  return named;
}

void Destinations::keep_clear_of(const std::string& option, const std::string& path) const {
  for (const auto& [own, own_path] : paths_) {
    if (!is_same_file(path, own_path)) continue;
    if (path == "-") {
      throw InputError(fmt::format(
          "--{} and --{} both write to standard output; give one of them a file", own, option));
    }
    throw InputError(fmt::format("--{} {} would overwrite the file of --{}; name another file", own,
                                 own_path, option));
  }
}

void Destinations::allow_output(const std::string& option, const std::string& path) const {
  keep_clear_of(option, path);
  refuse_overwriting_input(option, path);
}

void Destinations::yield_standard_output(const std::string& option) {
  keep_clear_of(option, "-");
  yields_standard_output_ = true;
}

bool Destinations::takes_standard_output() const {
  return yields_standard_output_ ||
         std::ranges::any_of(paths_, [](const auto& entry) { return entry.second == "-"; });
}

void Destinations::write(const Contents& contents) const {
  std::exception_ptr failure;
  std::string complaint;
  for (const auto& [option, path] : paths_) {
    try {
      if (path == "-") {
        print(contents(option, path));
      } else {
        replace_file(path, contents(option, path));
        console::detail("wrote " + path);
      }
    } catch (const std::exception& error) {
      if (failure) console::warn(complaint);
      failure = std::current_exception();
      complaint = error.what();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gpuhost
