#include "host/modules/tune/command_lines.hpp"

#include "host/modules/tune/definitions.hpp"

#include <gpuhost/support/process.hpp>

#include <algorithm>

namespace gpuhost::tune {
namespace {

class CommandLine {
 public:
  CommandLine(const PluginFacts& facts, GivenOptions typed)
      : facts_(facts), options_(std::move(typed)) {}

  void drop(const std::string& name) { options_.named.erase(name); }
  void drop_of_host(const std::string& name) {
    drop("host:" + name);
    drop(spelling(name));
  }
  void add(const std::string& name, const std::string& value) {
    added_.insert(added_.end(), {"--" + name, value});
  }
  void add_of_host(const std::string& name, const std::string& value) {
    add(spelling(name), value);
  }

  std::string text(const RunInfo& run) const {
    Arguments words{"gpuhost", "--plugin", options_.text("plugin")};
    words.insert(words.end(), options_.operands.begin(), options_.operands.end());
    for (const auto& [name, values] : options_.named) {
      if (name == "plugin") continue;
      if (values.empty()) words.push_back("--" + name);
      for (const std::string& value : values) words.insert(words.end(), {"--" + name, value});
    }
    words.insert(words.end(), added_.begin(), added_.end());
    std::string variables;
    for (const auto& [variable, flags] : run.compiler_flags.entries()) {
      variables += variable + "=" + shell_words({flags.text()}) + " ";
    }
    return variables + shell_words(words);
  }

 private:
  std::string spelling(const std::string& name) const {
    return facts_.find_option(name) != nullptr ? "host:" + name : name;
  }

  const PluginFacts& facts_;
  GivenOptions options_;
  Arguments added_;
};

}  // namespace

std::string CommandLines::for_case(const CaseResult& result, const SweepPlan& plan,
                                   std::size_t index, const RunInfo& run) const {
  CommandLine line(facts, typed);
  for (const char* name :
       {"search", "minimize", "maximize", "resume", "define", "variant", "json", "csv", "junit",
        "report", "title", "author", "notes", "paper", "quiet", "verbose"}) {
    line.drop_of_host(name);
  }
  line.drop(facts.variant_option);
  if (facts.variants.size() > 1) line.add_of_host("variant", result.variant);

  const SearchSpace& space = plan.spaces[index];
  for (const Parameters::Entry& entry : space.problem.entries()) {
    const auto differs = [&](const SearchSpace& other) {
      return other.problem.value(entry.first) != entry.second;
    };
    if (std::ranges::none_of(plan.spaces, differs)) continue;
    line.drop(entry.first);
    line.add(entry.first, entry.second.text());
  }
  for (const OptionFacts& option : facts.options) {
    if (option.scope == OptionFacts::Scope::launch && option.type != OptionFacts::Type::flag)
      line.drop(option.name);
  }
  for (const auto& [name, values] : space.dimensions) {
    const Value value = result.launch.has(name) ? result.launch.value(name) : values.front();
    const OptionFacts* const option = facts.find_option(name);
    if (option == nullptr || option->is_macro) {
      line.add_of_host("define", name + "=" + macro_text(value));
    } else if (option->type != OptionFacts::Type::flag && (values.size() > 1 || typed.has(name))) {
      line.add(name, value.text());
    }
  }
  return line.text(run);
}

std::string CommandLines::for_resuming(const std::string& file, const RunInfo& run) const {
  CommandLine line(facts, typed);
  for (const char* name : {"resume", "json"}) {
    line.drop_of_host(name);
    line.add_of_host(name, file);
  }
  return line.text(run);
}

}  // namespace gpuhost::tune
