#include "host/worker/planner.hpp"

#include "host/worker/memory_budget.hpp"
#include "host/worker/option_values.hpp"

#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace gpuhost {
namespace {

class CaseDraft final : public Case {
 public:
  CaseDraft(OptionValues& values, const VariantFacts& variant, Parameters parameters)
      : values_(values), variant_(variant), parameters_(std::move(parameters)) {}

  const DeviceInfo& device() const override { return values_.device(); }
  bool checking() const override { return values_.checking(); }
  bool given(std::string_view option) const override { return values_.given(option); }
  void warn(const std::string& text) override { values_.warn(text); }
  const std::string& variant() const override { return variant_.name; }
  Parameters& parameters() override { return parameters_; }
  void skip(std::string reason) override { skip_reason = std::move(reason); }

  std::string skip_reason;

 private:
  OptionValues& values_;
  const VariantFacts& variant_;
  Parameters parameters_;
};

std::vector<std::string> variants_to_run(const PluginFacts& description,
                                         const PlanRequest& request) {
  std::vector<std::string> all;
  std::vector<std::string> chosen;
  for (const VariantFacts& facts : description.variants) {
    const bool is_learners = facts.kind == VariantKind::teaching;
    const bool is_default = request.grading ? is_learners
                            : request.for_learner
                                ? is_learners || facts.kind == VariantKind::baseline
                                : true;
    all.push_back(facts.name);
    if (request.variants.empty() ? is_default
                                 : std::ranges::count(request.variants, facts.name) > 0) {
      chosen.push_back(facts.name);
    }
  }
  return chosen.empty() ? all : chosen;
}

// Nothing tells which variants use a macro that the exercise does not declare, so all take it.
PluginFacts with_macros(PluginFacts description, const std::vector<OptionFacts>& macros) {
  for (const OptionFacts& macro : macros) {
    description.options.push_back(macro);
    for (VariantFacts& variant : description.variants) variant.taken.push_back(macro.name);
  }
  return description;
}

class CasePlanner final : public Planner {
 public:
  CasePlanner(const LoadedPlugin& plugin, const PlanQuestion& question)
      : plugin_(plugin),
        description_(with_macros(plugin.facts(), question.request.macros)),
        request_(question.request),
        device_(question.device),
        variants_(variants_to_run(description_, request_)),
        exercise_(plugin.create()) {}

  SweepPlan plan() override {
    require_learners_variant();
    const auto& presets = request_.checking ? description_.check_cases : description_.grading_cases;
    if (presets.empty() || !(request_.checking || request_.grading)) {
      add_cases({}, request_.checking);
    } else {
      for (const Parameters& preset : presets) add_cases(preset, false);
    }
    SweepPlan sweep{.warnings = warnings_};
    for (auto& [place, cases] : grouped_) {
      for (auto& [planned, space] : cases) {
        planned.result.index = sweep.cases.size();
        sweep.cases.push_back(std::move(planned));
        if (request_.searching) sweep.spaces.push_back(std::move(space));
      }
    }
    refuse_what_does_not_fit(sweep.cases, description_, device_, !request_.variants.empty());
    if (request_.searching) search_ = sweep;
    return sweep;
  }

  SweepPlan judge(const PointsQuestion& question) override {
    const SearchSpace& space = search_.spaces.at(question.space);
    const VariantFacts& variant =
        description_.variant(search_.cases[question.space].result.variant);
    SweepPlan answer;
    for (const std::vector<std::size_t>& point : question.points) {
      CaseDraft draft = adjusted(variant, at_point(space, point));
      answer.allowed.push_back(draft.skip_reason.empty());
      if (question.wants_cases) answer.cases.push_back(case_of(draft, variant));
    }
    return answer;
  }

 private:
  // Otherwise even an untouched starter would pass.
  void require_learners_variant() {
    if (!request_.grading && !request_.for_learner) return;
    std::vector<std::string> learners;
    for (const VariantFacts& variant : description_.variants) {
      if (variant.kind != VariantKind::teaching) continue;
      if (std::ranges::count(variants_, variant.name) > 0) return;
      learners.push_back(variant.name);
    }
    if (learners.empty()) return;
    const std::string text =
        "--variant names nothing that a learner writes; add " + list_of(learners, "or");
    if (request_.grading) throw InputError(text);
    warnings_.push_back(text);
  }

  void add_cases(const Parameters& preset, bool shrinks) {
    OptionValues& values = values_.emplace(
        OptionValues::Context{description_, request_, device_, variants_, warnings_}, preset);
    if (shrinks) values.shrink_sizes();
    require_possible_blocks(values);
    plugin_.call([&] { exercise_->plan(values); });
    if (request_.checking || request_.grading) values.drop_output_files();

    const auto any = [](const std::string&) { return true; };
    const std::vector<Parameters> settings = values.combinations(OptionFacts::Scope::setting, any);
    if (settings.size() > 1) throw InputError("an option that is a setting takes only one value");
    settings_ = settings.front();
    for (const Parameters& problem : values.combinations(OptionFacts::Scope::problem, any)) {
      for (const std::string& name : variants_) {
        const VariantFacts& variant = description_.variant(name);
        const auto is_taken = [&](const std::string& option) { return variant.takes(option); };
        if (request_.searching) {
          const SearchSpace space{problem, values.dimensions(is_taken)};
          add_case(variant, at_point(space, std::vector<std::size_t>(space.dimensions.size())),
                   space);
          continue;
        }
        for (const Parameters& launch : values.combinations(OptionFacts::Scope::launch, is_taken)) {
          add_case(variant, CaseResult{.problem = problem, .launch = launch}.parameters(), {});
        }
      }
    }
  }

  static Parameters at_point(const SearchSpace& space, const std::vector<std::size_t>& point) {
    Parameters all = space.problem;
    for (std::size_t i = 0; i < point.size(); ++i) {
      all.set(space.dimensions.at(i).first, space.dimensions[i].second.at(point[i]));
    }
    return all;
  }

  CaseDraft adjusted(const VariantFacts& variant, Parameters parameters) {
    CaseDraft draft(values_.value(), variant, std::move(parameters));
    plugin_.call([&] { exercise_->adjust(draft); });
    return draft;
  }

  void require_possible_blocks(const OptionValues& values) const {
    for (const Value& block : values.values("cuda-block")) {
      if (block.number() <= device_.max_threads_per_block || !values.given("cuda-block")) continue;
      throw InputError(fmt::format("--cuda-block {} is more than this device allows ({})",
                                   block.text(), device_.max_threads_per_block));
    }
  }

  // A macro that the user does not set has the value that the source gives it.
  Parameters& place_of(const std::string& name, const Value& value, PlannedCase& planned) const {
    if (!description_.is_launch_parameter(name)) return planned.result.problem;
    const OptionFacts& option = *description_.find_option(name);
    if (!option.is_macro || request_.given.contains(name)) return planned.result.launch;
    if (value != option.defaults.front()) {
      throw MachineError("the exercise changes the macro " + name + ", which only --define can do");
    }
    // A learner's file may have another default, so the results do not claim this one.
    return request_.for_learner || request_.grading ? planned.settings : planned.result.launch;
  }

  PlannedCase case_of(CaseDraft& draft, const VariantFacts& variant) const {
    PlannedCase planned{.result = {.plugin = description_.name,
                                   .variant = variant.name,
                                   .kind = variant.kind,
                                   .backend = device_.backend,
                                   .device = device_.name,
                                   .on_host = variant.on_host,
                                   .emulated = device_.emulated && !variant.on_host},
                        .settings = settings_};
    CaseResult& result = planned.result;
    for (const auto& [name, value] : draft.parameters().entries()) {
      place_of(name, value, planned).set(name, value);
    }
    planned.cuda_block = static_cast<unsigned>(
        result.launch.has("cuda-block") ? result.launch.integer("cuda-block")
                                        : description_.options.front().defaults.front().integer());
    plugin_.call([&] { result.message = variant.why_skipped(device_); });
    if (result.message.empty()) result.message = draft.skip_reason;
    if (!result.message.empty()) result.status = Status::skipped;
    return planned;
  }

  void add_case(const VariantFacts& variant, Parameters parameters, const SearchSpace& space) {
    require_few_enough_cases(++drafts_);
    CaseDraft draft = adjusted(variant, std::move(parameters));
    if (request_.searching) draft.skip_reason.clear();  // the other points may be allowed
    PlannedCase planned = case_of(draft, variant);
    const CaseResult& result = planned.result;
    const std::size_t problem =
        problem_order_.emplace(result.problem.to_string(), problem_order_.size()).first->second;
    const auto rank = std::ranges::find(variants_, variant.name) - variants_.begin();
    if (seen_.emplace(problem, variant.name + " " + result.launch.to_string()).second) {
      grouped_[{problem, rank}].emplace_back(std::move(planned), space);
    }
  }

  const LoadedPlugin& plugin_;
  PluginFacts description_;
  PlanRequest request_;
  DeviceInfo device_;
  std::vector<std::string> variants_;
  std::unique_ptr<Exercise> exercise_;
  std::vector<std::string> warnings_;
  std::size_t drafts_ = 0;
  std::map<std::string, std::size_t> problem_order_;
  std::set<std::pair<std::size_t, std::string>> seen_;
  std::map<std::pair<std::size_t, std::ptrdiff_t>, std::vector<std::pair<PlannedCase, SearchSpace>>>
      grouped_;
  std::optional<OptionValues> values_;
  Parameters settings_;
  SweepPlan search_;
};

}  // namespace

std::unique_ptr<Planner> make_planner(const LoadedPlugin& plugin, const PlanQuestion& question) {
  return std::make_unique<CasePlanner>(plugin, question);
}

}  // namespace gpuhost
