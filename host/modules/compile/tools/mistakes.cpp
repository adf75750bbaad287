#include "host/modules/compile/tools/mistakes.hpp"

#include "host/modules/compile/recipes/source_text.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>

namespace gpuhost {
namespace {

constexpr std::size_t longest_reason = 500;

std::string first_line_with(const std::string& log, const std::vector<std::string_view>& parts) {
  for (const std::string_view line : split(log, '\n')) {
    if (line.starts_with(' ')) continue;  // quoted source
    for (const std::string_view part : parts) {
      if (contains(line, part)) return std::string(line.substr(0, longest_reason));
    }
  }
  return "";
}

std::string text_from(const std::string& line, std::string_view part) {
  const std::size_t start = line.find(part);
  return start == std::string::npos ? "" : line.substr(start);
}

// "path:line" of the first call or definition of `name`, or else the first path.
std::string place_of(std::string_view name, const std::vector<SourceFile>& sources) {
  for (const SourceFile& source : sources) {
    const int line = line_of_call(source.text, name);
    if (line > 0) return fmt::format("{}:{}", source.path, line);
  }
  return sources.empty() ? "the plugin" : sources[0].path;
}

// GCC writes "note: 'virtual void gpuhost::Exercise::verify(...)'", and nvcc "pure virtual
// function "gpuhost::Exercise::verify" has no overrider".
std::string missing_stages(const std::string& log) {
  const std::vector<std::pair<std::string, std::string>> stages{
      {"setup", "const gpuhost::Problem& problem"},
      {"allocate", "gpuhost::Device& device"},
      {"verify", "gpuhost::Verdict& verdict"}};
  std::vector<std::string> missing;
  for (const auto& [stage, parameter] : stages) {
    if (contains(log, "gpuhost::Exercise::" + stage)) {
      missing.push_back(fmt::format("`void {}({}) override`", stage, parameter));
    }
  }
  return list_of(missing);
}

// Names the user's line, where the compiler would name a line of gpuhost's header.
std::string failed_plugin_assertion(const std::string& log, const SourceFile& source) {
  const std::string line = first_line_with(log, {"static assertion failed"});
  if (!contains(line, "gpuhost/detail/entry.hpp")) return "";
  const std::string place = place_of("GPUHOST_PLUGIN", {source});
  if (const std::string stages = missing_stages(log); !stages.empty()) {
    return place + ": a stage is missing; add " + stages + " to the class";
  }
  return place + ": " + text_from(line, "static assertion failed");
}

}  // namespace

BuildError first_compile_error(const std::string& log, const SourceFile& source) {
  // cuda2cpp explains a header of the toolkit after the preprocessor has stumbled over it.
  std::string line = first_line_with(log, {"> is not available on the CPU back end"});
  if (!line.empty()) return BuildError(line);
  line = first_line_with(log, {"error:", "error #", "error   :", "fatal  "});
  return BuildError(line.empty() ? source.path + ": the compiler failed" : line, log);
}

std::string first_link_error(const std::string& log) {
  for (const std::string_view cause : {"undefined reference to", "multiple definition of"}) {
    const std::string line = text_from(first_line_with(log, {cause}), cause);
    if (!line.empty()) return line.substr(0, line.find(';'));
  }
  return "";
}

BuildError explain_compile_error(const std::string& log, const SourceFile& source) {
  BuildError first = first_compile_error(log, source);
  if (first.log.empty()) return first;
  std::string reason = first.what();
  if (contains(reason, "static assertion failed")) {
    const std::string assertion = failed_plugin_assertion(log, source);
    if (!assertion.empty()) return BuildError(assertion, log);
  }

  if (contains(source.text, "gpuhost::") && !contains(source.text, "<gpuhost/") &&
      includes_in(source.text).empty()) {
    reason += "; write #include <gpuhost/exercise.hpp> at the top";
  } else if (source.is_learners && contains(reason, "No such file")) {
    reason += "; a header of your own must lie beside or below this file, also in your hand-in";
  } else if (contains(reason, "override") && !source.is_learners) {
    reason +=
        "; the stages are setup(const gpuhost::Problem&), allocate(gpuhost::Device&), "
        "launch(const gpuhost::Launch&) and verify(gpuhost::Verdict&)";
  }
  return BuildError(reason, log);
}

void check_link(bool succeeded, const std::string& log, const std::vector<SourceFile>& sources) {
  const bool has_learner = std::ranges::any_of(sources, &SourceFile::is_learners);
  const std::string export_advice =
      "derive a class from gpuhost::Exercise, and end the file with "
      "`GPUHOST_PLUGIN(\"name\", Class)`; `gpuhost new NAME` writes an example";
  const bool has_entry = contains(log, ": definition of gpuhost_plugin\n");

  if (contains(log, ": definition of main\n")) {
    throw BuildError(place_of("main", sources) + ": remove `main`, since gpuhost runs the code. " +
                     (has_learner ? "The exercise makes the inputs and calls your kernels"
                                  : "Its parts go into the stages setup, allocate, launch and "
                                    "verify") +
                     (has_entry || !succeeded ? "" : ": " + export_advice) +
                     (has_learner ? "" : ". To run a whole program as it is, use `gpuhost run`"));
  }
  if (succeeded && !has_entry) {
    throw BuildError(place_of("GPUHOST_PLUGIN", sources) + " exports no exercise: " +
                     export_advice + ". A learner's file goes to --with instead");
  }
  if (succeeded) return;

  std::string shown;
  for (const std::string_view line : split(log, '\n')) {
    if (!line.empty() && !line.ends_with(" gpuhost_plugin")) shown += std::string(line) + "\n";
  }
  if (contains(log, "multiple definition of `gpuhost_plugin'")) {
    throw BuildError(place_of("GPUHOST_PLUGIN", sources) +
                     (has_learner ? ": remove GPUHOST_PLUGIN, since the exercise brings its own"
                                  : ": only one of a plugin's files may have GPUHOST_PLUGIN"));
  }
  const std::string error = first_link_error(shown);
  if (error.empty()) throw BuildError("the linker failed", shown);
  const char* way_out =
      !error.starts_with("undefined") ? "rename one of the two"
      : has_learner
          ? "keep the starter's functions, with their names and the exact types of their parameters"
          : "define it, or give --plugin the folder with all sources";
  throw BuildError(error + "; " + way_out, shown);
}

}  // namespace gpuhost
