#include "host/modules/teach/starters/submission.hpp"

#include "host/model/recipe.hpp"
#include "host/system/strings.hpp"

#include <gpuhost/text.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

constexpr std::size_t most_files_searched = 100'000;
constexpr std::size_t most_files_named = 4;

[[noreturn]] void throw_missing(const std::string& message) {
  throw SubmissionError(SubmissionError::Kind::missing, message);
}

std::string folded_name(const fs::path& path) { return lower_case(path.filename()); }

std::string what_is_there(const Paths& files, const std::string& wanted) {
  Paths sources;
  Paths archives;
  for (const std::string& file : files) {
    if (is_archive(file)) archives.push_back(file);
    if (may_be_source(file)) sources.push_back(file);
  }
  if (!sources.empty()) {
    return "; found " + some_of(sources, most_files_named) + ", but none is called " + wanted;
  }
  if (!archives.empty()) return "; unpack " + some_of(archives, most_files_named) + " first";
  return "";
}

std::string find_one(const Paths& files, const std::string& wanted, bool by_whole_path) {
  Paths candidates;
  for (const std::string& file : files) {
    const bool fits = by_whole_path ? ("/" + file).ends_with("/" + wanted)
                                    : folded_name(file) == folded_name(wanted);
    if (fits) candidates.push_back(file);
  }
  const std::string name = by_whole_path ? wanted : fs::path(wanted).filename().string();
  if (candidates.empty()) throw_missing("no file " + name + what_is_there(files, name));
  if (candidates.size() > 1) {
    throw SubmissionError(
        SubmissionError::Kind::ambiguous,
        "more than one " + name + ": " + some_of(candidates, most_files_named) + "; keep one");
  }
  return candidates[0];
}

}  // namespace

Paths files_below(const std::string& folder) {
  Paths files;
  std::error_code failure;
  fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied,
                                        failure);
  for (std::size_t seen = 0; walk != end(walk); walk.increment(failure)) {
    if (++seen > most_files_searched) {
      throw_missing("more than " + format_count(most_files_searched) + " files to search");
    }
    std::error_code ignored;
    if (is_litter(walk->path().filename()) || walk->path().filename() == exercise_copy_folder) {
      walk.disable_recursion_pending();
    } else if (fs::is_regular_file(walk->symlink_status(ignored))) {
      files.push_back(walk->path().lexically_relative(folder));
    }
  }
  if (failure) throw_missing("cannot be read: " + failure.message());
  std::ranges::sort(files);
  return files;
}

bool is_litter(const std::string& name) { return name.starts_with('.') || name == "__MACOSX"; }

// Some editors and mail programs make kernels.cu.txt of kernels.cu.
bool may_be_source(const std::string& file) {
  const std::string name = folded_name(file);
  return is_translation_unit(name) || name.ends_with(".cu.txt");
}

bool is_archive(const std::string& name) {
  const std::string extension = fs::path(folded_name(name)).extension();
  return std::ranges::count(Paths{".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"},
                            extension) > 0;
}

bool has_learner_files(const std::string& folder, const Paths& wanted) {
  const Paths files = files_below(folder);
  return std::ranges::all_of(wanted, [&](const std::string& file) {
    return std::ranges::count(files, folded_name(file), folded_name) > 0;
  });
}

Paths find_learner_files(const std::string& submission, const Paths& wanted) {
  std::error_code failure;
  const fs::file_status status = fs::status(submission, failure);
  if (fs::is_regular_file(status)) {
    if (is_archive(submission)) throw_missing("this is an archive; unpack it first");
    if (wanted.size() == 1) return {submission};
    throw_missing("one file is not enough; give a folder with " + list_of(wanted));
  }
  if (!fs::is_directory(status)) throw_missing("no such file or folder");

  const Paths files = files_below(submission);
  const fs::path folder = submission == "." ? "" : submission;
  if (wanted.size() == 1 && std::ranges::count_if(files, may_be_source) == 1) {
    const std::string& only = *std::ranges::find_if(files, may_be_source);
    if (is_translation_unit(wanted[0])) return {folder / only};
  }
  Paths found;
  for (const std::string& file : wanted) {
    const bool name_repeats = std::ranges::count(wanted, folded_name(file), folded_name) > 1;
    found.push_back(folder / find_one(files, file, name_repeats));
  }
  return found;
}

}  // namespace gpuhost
