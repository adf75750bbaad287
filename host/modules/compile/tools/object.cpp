#include "host/modules/compile/tools/object.hpp"

#include "host/modules/confine/rules/rules.hpp"
#include "host/system/console.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/support/temporary_folder.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::size_t largest_product = std::size_t{1} << 30;

// Deep, so that #include "../x.hpp" cannot find a stranger's file in /tmp.
constexpr const char* copies_folder = "c/o/p/i/e/s/";

// A copy is compiled, and not the user's file. So it may be saved in any encoding or be edited
// meanwhile, and the files beside a learner's cannot take the place of the exercise's headers.
std::string copy_text(const SourceFile& source, bool is_nvcc) {
  // nvcc copies the name into PTX without escaping it, and ptxas then stops at a quote.
  const std::string path =
      replace_all(replace_all(source.path, "\\", "\\\\"), "\"", is_nvcc ? "'" : "\\\"");
  return "#line 1 \"" + replace_all(path, "\n", "\\n") + "\"\n" + source.text + "\n";
}

// The prerequisites of the Make rule that -MD writes.
Words prerequisites(const std::string& rule) {
  Words files{""};
  for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = std::string_view(rule).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++i];
    } else if (pair == "\\\n" || rule[i] == ' ' || rule[i] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

// One run of the compiler, in a folder of its own.
class Compilation {
 public:
  explicit Compilation(const ObjectRecipe& recipe)
      : recipe_(recipe), copy_(copies_folder + recipe.source.name) {
    for (const SourceFile* file : recipe.companions) {
      work_.write(copies_folder + file->name, copy_text(*file, recipe.is_nvcc));
    }
    work_.write(copy_, recipe.prologue + copy_text(recipe.source, recipe.is_nvcc));
    began_ = fs::last_write_time(work_ / copy_);
  }

  Supervised run(const Limits& limits) {
    Words command = recipe_.command;
    for (const std::string& folder : recipe_.quote_folders) {
      command.push_back(recipe_.is_nvcc ? "-Xcompiler=-iquote,\"" + plain_name_for(folder) + "\""
                                        : "-iquote" + folder);
    }
    for (const std::string& folder : recipe_.folders) {
      command.push_back("-I" + (recipe_.is_nvcc ? plain_name_for(folder) : folder));
    }
    command.insert(command.end(), {"-MD", "-MF", "object.d", "-c", copy_, "-o", "object.o"});
    if (recipe_.source.is_learners) {
      // The compiler reads the originals too, to quote them in its messages.
      Words originals{recipe_.source.path};
      for (const SourceFile* file : recipe_.companions) originals.push_back(file->path);
      command = confined_command(command, originals);
    }
    Supervised ran = run_tool(command, work_.path(), limits);
    ran.output = with_real_names(ran.output);
    return ran;
  }

  std::string object() const { return work_ / "object.o"; }

  // Empty if the compiler did not get far enough to list them.
  Words headers() const {
    Words files;
    if (!fs::exists(work_ / "object.d")) return files;
    for (const auto& listed : prerequisites(read_file(work_ / "object.d", largest_product))) {
      const std::string file = with_real_names(listed);
      if (file.starts_with('/')) files.push_back(file);  // the others are the copies
    }
    return files;
  }

  // A time in the future is a clock's fault, and no edit.
  bool has_changed_since_start(const std::string& file) const {
    std::error_code failure;
    const auto changed = fs::last_write_time(file, failure);
    return !failure && changed > began_ && changed <= fs::file_time_type::clock::now();
  }

 private:
  // nvcc hands its arguments to a shell, and takes them apart at commas.
  std::string plain_name_for(const std::string& folder) {
    if (folder.find_first_of(",$`\"'\\#\n") == std::string::npos) return folder;
    std::string link = "linked-folder-" + std::to_string(links_.size());
    fs::create_directory_symlink(folder, work_ / link);
    links_.emplace_back(link + "/", folder + "/");
    return link;
  }

  std::string with_real_names(std::string text) const {
    for (const auto& [link, folder] : links_) text = replace_all(text, link, folder);
    return text;
  }

  const ObjectRecipe& recipe_;
  TemporaryFolder work_;
  std::string copy_;
  fs::file_time_type began_;
  std::vector<std::pair<std::string, std::string>> links_;
};

std::string name_with_headers(Fingerprint inputs, const Words& headers) {
  for (const std::string& header : headers) inputs.add(header).add_file(header);
  return inputs.hex();
}

// Errors in the source are worth remembering; a full disk or a missing header may pass.
bool would_fail_again(const Supervised& run) {
  const auto has = [&](const char* part) { return contains(run.output, part); };
  return run.signal == 0 && has("error:") && !has("fatal") &&
         !looks_like_machines_fault(run.output);
}

// The compiler only warns of this, and the results would then name a value that the code never had.
void refuse_redefinition(const std::string& log, const std::string& macro) {
  for (const std::string_view line : split(log, '\n')) {
    if (!contains(line, '"' + macro + "\" redefined") &&
        !contains(line, "'" + macro + "' redefined")) {
      continue;
    }
    throw InputError(
        fmt::format("{0}: this sets {1} whatever --define says; put `#ifndef {1}` before it and "
                    "`#endif` after it",
                    line.substr(0, line.find(": ")), macro));
  }
}

}  // namespace

bool looks_like_machines_fault(const std::string& log) {
  return std::ranges::any_of(
      std::array{"No space left", "quota exceeded", "signal", "out of memory",
                 "internal compiler error", "Input/output error", "Resource temporarily"},
      [&](const char* words) { return contains(log, words); });
}

Supervised run_tool(const Words& command, const std::string& folder, const Limits& limits) {
  console::detail(shell_words(command));
  Supervised run = supervise({command, folder, {{"LC_ALL", "C"}, {"TMPDIR", "."}}}, limits);
  if (!run.excess.empty()) throw LimitPassed("the compiler " + run.excess, run.output);
  return run;
}

HeldFile store_product(const std::string& name, const std::string& path) {
  return cache::store(name, read_file(path, largest_product));
}

HeldFile compile_object(const ObjectRecipe& recipe, const Toolchain& toolchain,
                        const BuildOptions& options) {
  const SourceFile& source = recipe.source;
  Fingerprint inputs = toolchain.compiler_identity(recipe.is_nvcc);
  inputs.add_all(recipe.command).add_all(recipe.quote_folders).add_all(recipe.folders);
  inputs.add(source.name).add(recipe.prologue).add(copy_text(source, recipe.is_nvcc));
  for (const SourceFile* file : recipe.companions) inputs.add(copy_text(*file, recipe.is_nvcc));

  // What was built with fewer restrictions may hold what these would have kept out.
  if (source.is_learners && has_confinement_rules()) inputs.add("confined");
  if (recipe.admit_header) inputs.add("sealed");

  // The headers that these inputs led to last time complete the object's name.
  const std::string list_name = inputs.hex() + ".headers";
  if (const auto list = cache::find(list_name)) {
    const std::string text = cache::contents_of(*list);
    const auto lines = split(text, '\n');
    const std::string name = name_with_headers(inputs, {lines.begin(), lines.end()});
    if (const auto object = cache::find(name + ".o")) return *object;
    if (const auto log = cache::find(name + ".errors")) {
      throw recipe.explain(cache::contents_of(*log), source);
    }
  }

  if (options.announce) console::inform("compiling " + fs::path(source.path).filename().string());
  Compilation compilation(recipe);
  const Supervised run = compilation.run(options.limits);
  for (const auto& [macro, value] : options.macros) refuse_redefinition(run.output, macro);
  const Words headers = compilation.headers();
  if (recipe.admit_header) std::ranges::for_each(headers, recipe.admit_header);
  std::string name = name_with_headers(inputs, headers);
  // After an edit in mid-compile, that name would promise what the object does not hold.
  const bool is_reusable =
      !headers.empty() && std::ranges::none_of(headers, [&](const std::string& header) {
        return compilation.has_changed_since_start(header);
      });
  if (is_reusable) cache::store(list_name, join(headers, "\n"));
  if (run.status != 0) {
    if (is_reusable && would_fail_again(run)) cache::store(name + ".errors", run.output);
    throw recipe.explain(run.output, source);
  }
  if (options.announce) console::relay(run.output);
  if (!is_reusable) name = Fingerprint().add_file(compilation.object()).hex();
  return store_product(name + ".o", compilation.object());
}

}  // namespace gpuhost
