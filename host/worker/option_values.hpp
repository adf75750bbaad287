#pragma once

#include "host/model/cases.hpp"
#include "plugin_api/src/facts.hpp"

#include <gpuhost/plan.hpp>

#include <set>

namespace gpuhost {

// The values of each option: the defaults, under those of a check or grading case, under the
// user's.
class OptionValues final : public Plan {
 public:
  struct Context {
    const PluginFacts& description;
    const PlanRequest& request;
    const DeviceInfo& device;
    const std::vector<std::string>& variants;
    std::vector<std::string>& warnings;
  };

  OptionValues(const Context& context, const Parameters& preset);

  // For --check on an exercise that declares no cases for it.
  void shrink_sizes();
  // So that the small cases of --check and of grading overwrite nothing.
  void drop_output_files();

  // Every combination of the values of those options of a scope that `is_taken` accepts.
  template <class Filter>
  std::vector<Parameters> combinations(OptionFacts::Scope scope, Filter is_taken) const {
    std::vector<Parameters> all(1);
    for (const OptionFacts& facts : context_.description.options) {
      if (facts.scope == scope && is_taken(facts.name)) multiply(all, facts.name);
    }
    return all;
  }

  // The values of the launch parameters that `is_taken` accepts, without multiplying them.
  template <class Filter>
  auto dimensions(Filter is_taken) const {
    decltype(SearchSpace::dimensions) all;
    for (const OptionFacts& facts : context_.description.options) {
      if (facts.scope != OptionFacts::Scope::launch || !is_taken(facts.name)) continue;
      if (!values(facts.name).empty()) all.emplace_back(facts.name, values(facts.name));
    }
    return all;
  }

  const DeviceInfo& device() const override { return context_.device; }
  bool checking() const override { return context_.request.checking; }
  bool given(std::string_view option) const override { return given_.contains(option); }
  void warn(const std::string& text) override;
  const std::vector<Value>& values(std::string_view option) const override;
  void set(std::string_view option, std::vector<Value> values) override;
  const std::vector<std::string>& variants() const override { return context_.variants; }
  void require_memory(double bytes, const std::string& purpose) const override;

 private:
  void multiply(std::vector<Parameters>& all, const std::string& option) const;

  Context context_;
  std::map<std::string, std::vector<Value>, std::less<>> values_;
  std::set<std::string, std::less<>> given_;
};

void require_few_enough_cases(std::size_t count);

}  // namespace gpuhost
