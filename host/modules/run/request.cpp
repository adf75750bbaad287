#include "host/modules/run/request.hpp"

#include "host/cli/output_options.hpp"
#include "host/cli/run_options.hpp"
#include "host/modules/compile/recipes/source_text.hpp"

#include <gpuhost/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;

constexpr const char* run_usage = R"(
Usage: gpuhost run FILE... [compiler options] [options] [-- ARGUMENTS]

Builds a CUDA program from its sources, objects and archives, runs it with the ARGUMENTS, and lists
its kernels on standard error. FILE may also be an executable that was built with -cudart shared.
The compiler options are nvcc's, such as -I, -D, -l, -O2, -std=c++17, -rdc=true and -Xcompiler.

The exit status is the program's own. Where that is 0, it is 1 if a kernel faulted, a launch failed
unnoticed or --check found a failure. It is 3 if the program does not build, or needs an instruction
or a call that the back end lacks.
)";

OptionSet program_options() {
  OptionSet options;
  options.add("Where and how",
              {backend_option(),
               {"check", "", "find races and bad accesses"},
               order_option(),
               {"seed", "N", "picks the random orders of --check on sim (default: 1)"}});
  add_explaining_options(options);
  add_output_options(options);
  return options;
}

// Takes nvcc's options into the request, and returns the other words.
Arguments take_compiler_options(const Arguments& words, ProgramRequest& request) {
  const std::vector<OptionSpec> own = program_options().all();
  Arguments others;
  for (std::size_t at = 0; at < words.size();) {
    if (const std::size_t taken = take_compiler_option(words, at, request.recipe)) {
      for (const std::size_t end = at + taken; at < end; ++at) {
        request.compiler_options.push_back(words[at]);
      }
      continue;
    }
    const bool has_value = std::ranges::any_of(own, [&](const OptionSpec& option) {
      return words[at] == "--" + option.name && !option.value.empty();
    });
    others.push_back(words[at++]);
    if (has_value && at < words.size()) others.push_back(words[at++]);
  }
  return others;
}

void take_operand(const std::string& path, bool is_first, ProgramRequest& request) {
  const std::string advice = is_first ? "" : "; the program's own arguments go after --";
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (failure) throw InputError("cannot read " + path + ": " + failure.message() + advice);
  if (fs::is_directory(status)) {
    throw InputError(path + " is a folder; name the program's files, as in " +
                     (fs::path(path) / "*.cu").string());
  }
  if (request.executable.empty() && take_file(path, request.recipe)) return;
  if (!is_first || access(path.c_str(), X_OK) != 0) {
    throw InputError(path + " is not a source, object or library" +
                     (is_first ? ", and is not executable" : " to build with" + advice));
  }
  request.executable = path;
}

// After the first source that has a `main`, or else after the first file.
std::string name_of_program(const ProgramRequest& request) {
  std::string plugin;
  for (const std::string& source : request.recipe.sources) {
    const std::string text = read_source(source);
    if (line_of_call(text, "main") > 0) return fs::path(source).stem();
    if (line_of_call(text, "GPUHOST_PLUGIN") > 0) plugin = source;
  }
  if (!plugin.empty()) {
    throw InputError(plugin + " is a plugin and has no `main`; give it to `gpuhost --plugin`");
  }
  return fs::path(request.given.operands.front()).stem();
}

}  // namespace

std::optional<ProgramRequest> read_program_request(const Arguments& arguments) {
  ProgramRequest request;
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end()) request.arguments.assign(dashes + 1, arguments.end());
  const Arguments before(arguments.begin(), dashes);
  const Arguments others = take_compiler_options(before, request);
  std::optional<GivenOptions> given = parse_command(program_options(), others, run_usage);
  if (!given) return std::nullopt;
  request.given = std::move(*given);

  const Arguments& files = request.given.operands;
  if (files.empty()) {
    throw InputError("`run` needs a program's files, as in `gpuhost run main.cu -- 512`");
  }
  // Libraries follow the objects that need them, wherever -l was typed.
  const Arguments libraries = std::exchange(request.recipe.link_inputs, {});
  for (const std::string& file : files) take_operand(file, &file == files.data(), request);
  request.recipe.link_inputs.insert(request.recipe.link_inputs.end(), libraries.begin(),
                                    libraries.end());
  if (!request.executable.empty() && !request.compiler_options.empty()) {
    throw InputError(request.executable + " is built already, so it takes no compiler options; " +
                     "its own arguments go after --");
  }
  request.name = name_of_program(request);
  return request;
}

}  // namespace gpuhost
