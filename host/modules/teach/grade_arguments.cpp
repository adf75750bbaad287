#include "host/modules/teach/grade_arguments.hpp"

#include "host/modules/teach/starters/submission.hpp"

#include <gpuhost/error.hpp>

#include <algorithm>
#include <filesystem>

namespace gpuhost {

namespace fs = std::filesystem;

namespace {

bool may_hold_work(const std::string& word) {
  std::error_code ignored;
  return fs::is_directory(word, ignored) || (is_archive(word) && fs::exists(word, ignored));
}

}  // namespace

// Which of the other options take a value is for the run command to know. So DIR is the first word
// that follows no such option, or else the first that is a folder or an archive.
SortedArguments sort_arguments(const Arguments& arguments, OptionSet known) {
  add_general_options(known);
  const std::vector<OptionSpec> specs = known.all();
  SortedArguments sorted;
  Arguments& others = sorted.for_runs;
  for (const std::string& word : arguments) {
    const std::string option = word.substr(0, word.find('='));
    if (option == "--with" || option == "--report" || option == "--in-process") {
      throw InputError("`grade` takes no " + option + "; see `gpuhost grade --help`");
    }
  }
  const auto end = std::ranges::find(arguments, "--");
  for (auto word = arguments.begin(); word != end; ++word) {
    const std::string option = word->substr(0, word->find('='));
    const auto spec = std::ranges::find_if(specs, [&](const OptionSpec& candidate) {
      return option == "--" + candidate.name || option == std::string{'-', candidate.letter};
    });
    (spec == specs.end() ? others : sorted.own).push_back(*word);
    const bool value_follows = spec != specs.end() && !spec->value.empty() && option == *word;
    if (value_follows && word + 1 != end) sorted.own.push_back(*++word);
  }

  auto folder = others.end();
  for (auto word = others.begin(); word != others.end(); ++word) {
    if (word->starts_with('-')) continue;
    const bool may_be_value = word != others.begin() && word[-1].starts_with('-') &&
                              word[-1].find('=') == std::string::npos;
    if (!may_be_value) {
      if (folder == others.end() || may_hold_work(*word)) folder = word;
      break;
    }
    if (folder == others.end() && may_hold_work(*word)) folder = word;
  }
  if (folder != others.end()) {
    sorted.folder = *folder;
    others.erase(folder);
  }
  if (end != arguments.end()) others.insert(others.end(), end + 1, arguments.end());
  return sorted;
}

}  // namespace gpuhost
