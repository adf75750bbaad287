#include "host/modules/tune/findings.hpp"

#include "host/modules/tune/definitions.hpp"
#include "host/modules/tune/objective.hpp"

#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <fmt/core.h>
#include <algorithm>
#include <map>

namespace gpuhost::tune {
namespace {

// Beyond these, a search goes into the details, which the terminal and the PDF leave out.
constexpr std::size_t most_searches_in_front = 6;

class Findings {
 public:
  Findings(const Results& results, const SearchInfo& info, std::size_t index)
      : run_(results.run),
        outcome_(info.searches[index]),
        objective_{info.objective, info.maximizes} {
    for (const CaseResult& result : results.cases) {
      if (!result.trial || result.trial->search != index || result.trial->number == 0) continue;
      if (result.trial->is_set_aside) {
        ++set_aside_;
        continue;
      }
      trials_.push_back(&result);
      if (outcome_.best == result.index && objective_.value_of(result)) best_ = &result;
    }
  }

  Section section() const {
    const std::string problem = outcome_.problem.to_string();
    Section section{"Search: " + outcome_.variant + (problem.empty() ? "" : " at " + problem)};
    section.paragraph(effort() + " " + verdict());
    if (set_aside_ > 0) {
      section.paragraph("The results also keep " + count_of(set_aside_, "earlier trial") +
                        " with values outside this search, which cannot win.");
    }
    if (best_ == nullptr) return section;
    section.add(Paragraph{outcome_.command, true});
    if (const std::string lines = define_lines(); !lines.empty()) {
      section.add(Paragraph{lines, true});
    }
    if (Table table = finalists(); table.rows.size() > 1) section.add(std::move(table));
    section.add(progress());
    if (Table table = importance(); !table.rows.empty()) section.add(std::move(table));
    return section;
  }

 private:
  double value_of(const CaseResult* result) const {
    return objective_.value_of(*result).value_or(0);
  }

  bool rests_on_estimates() const { return best_->estimated && objective_.rests_on_time(); }

  std::string effort() const {
    if (trials_.empty()) {
      return outcome_.is_finished ? "The exercise rules out every combination."
                                  : "It has not begun.";
    }
    std::map<Status, std::size_t> counts;
    for (const CaseResult* result : trials_) ++counts[result->status];
    Arguments parts;
    for (const auto& [status, count] : counts) {
      parts.push_back(fmt::format("{} {}", format_count(count), to_string(status)));
    }
    const double all = outcome_.combinations;
    return fmt::format(
        "It tried {} of {} combinations: {}.", format_count(trials_.size()),
        all < 1e15 ? format_count(static_cast<std::uint64_t>(all)) : fmt::format("{:.2g}", all),
        join(parts, ", "));
  }

  std::string verdict() const {
    if (best_ == nullptr) {
      return trials_.empty() ? ""
                             : "None is verified and has a value for '" + objective_.name + "'.";
    }
    const std::string figure = objective_.text_of(value_of(best_));
    std::string text =
        fmt::format("The best{} is trial {}, which ", outcome_.is_finished ? "" : " so far",
                    best_->trial.value().number);
    text += objective_.name == "time" ? "takes " + figure : "has " + objective_.name + " " + figure;
    if (rests_on_estimates()) text += ", as estimated for " + with_article(run_.device);
    text += ".";
    const CaseResult* const first = trials_.front();
    if (outcome_.starts_from_defaults && first == best_) {
      text += " Those are the exercise's own values.";
    } else if (outcome_.starts_from_defaults && objective_.value_of(*first)) {
      text += " The exercise's own values give " + objective_.text_of(value_of(first));
      if (objective_.seeks_speed()) {
        text += ", so it is " + format_ratio(first->seconds.median / best_->seconds.median) +
                " as fast";
      }
      text += ".";
    }
    if (!outcome_.is_finished) {
      return text + " The search was stopped before it could run the best few again.";
    }
    return text + (rests_on_estimates() ? ties_of_estimates() : ties_in_final_rounds());
  }

  std::string ties_of_estimates() const {
    const auto level = std::ranges::count_if(trials_, [&](const CaseResult* other) {
      return other != best_ && other->rankable() && are_level(*other, *best_);
    });
    if (level == 0) return "";
    return " The estimate is too rough to tell it from " + count_of(level, "other trial") + ".";
  }

  std::string ties_in_final_rounds() const {
    const std::vector<double>& own = best_->trial.value().values_again;
    Arguments level;
    for (const CaseResult* other : trials_) {
      const std::vector<double>& values = other->trial.value().values_again;
      if (other == best_ || own.empty() || values.empty() || other->status != Status::ok) continue;
      if (std::ranges::min(values) <= std::ranges::max(own) &&
          std::ranges::min(own) <= std::ranges::max(values)) {
        level.push_back(std::to_string(other->trial.value().number));
      }
    }
    if (level.empty()) return "";
    return fmt::format(" In the final rounds it ties with trial{} {}.", level.size() > 1 ? "s" : "",
                       list_of(level));
  }

  std::string define_lines() const {
    Arguments lines;
    for (const auto& [name, value] : best_->launch.entries()) {
      if (std::ranges::count(run_.macros, name) > 0) {
        lines.push_back("#define " + name + " " + macro_text(value));
      }
    }
    return join(lines, "\n");
  }

  std::string searched_values(const CaseResult& result) const {
    Parameters values;
    for (const auto& [name, value] : result.launch.entries()) {
      if (outcome_.importance.has(name)) values.set(name, value);
    }
    return values.to_string();
  }

  Table finalists() const {
    Report::Cases cases = trials_;
    std::erase_if(cases, [](const CaseResult* c) {
      return !c->trial->value || c->trial->values_again.empty();
    });
    std::ranges::stable_sort(cases, {},
                             [&](const CaseResult* c) { return objective_.cost_of(value_of(c)); });
    Table table{"The best few, run again in turns. The median of those rounds decides",
                {"trial", "at first", "median", "range", "parameters"}};
    for (const CaseResult* result : cases) {
      const SearchTrial& trial = result->trial.value();
      const auto [least, most] = std::ranges::minmax(trial.values_again);
      table.rows.push_back({std::to_string(trial.number), objective_.text_of(trial.value.value()),
                            objective_.text_of(value_of(result)),
                            objective_.text_of(least) + " to " + objective_.text_of(most),
                            searched_values(*result)});
    }
    return table;
  }

  // A step at each trial that beat those before it.
  Chart progress() const {
    Series best{"best so far"};
    for (const CaseResult* result : trials_) {
      const SearchTrial& trial = result->trial.value();
      const auto number = static_cast<double>(trial.number);
      const bool is_better = result->status == Status::ok && trial.value &&
                             (best.points.empty() || objective_.cost_of(*trial.value) <
                                                         objective_.cost_of(best.points.back().y));
      if (!is_better && (best.points.empty() || result != trials_.back())) continue;
      if (!best.points.empty() && is_better && best.points.back().x < number - 1) {
        best.points.push_back({number - 1, best.points.back().y});
      }
      best.points.push_back({number, is_better ? *trial.value : best.points.back().y});
    }
    const char* const unit = objective_.name == "time"               ? "s"
                             : objective_.name == "bytes_per_second" ? "B/s"
                             : objective_.name == "flops_per_second" ? "FLOP/s"
                                                                     : "";
    return {.title = rests_on_estimates() ? "The best so far, as estimated"
                                          : "The best so far, as first measured",
            .x = {"trial"},
            .y = {objective_.name, unit},
            .series = {best}};
  }

  Table importance() const {
    std::vector<Parameters::Entry> shares = outcome_.importance.entries();
    const auto share_of = [](const Parameters::Entry& entry) { return entry.second.number(); };
    std::ranges::stable_sort(shares, std::greater{}, share_of);
    Table table{
        "How much each parameter matters: its share in the differences among the trials, by a "
        "model fitted to them",
        {"parameter", "best", "share"}};
    if (shares.size() < 2 || share_of(shares.front()) <= 0) return table;
    for (const auto& [name, share] : shares) {
      table.rows.push_back({name, best_->launch.has(name) ? best_->launch.text(name) : "",
                            fmt::format("{:.0f}%", 100 * share.number())});
    }
    return table;
  }

  const RunInfo& run_;
  const SearchOutcome& outcome_;
  Objective objective_;
  Report::Cases trials_;
  std::size_t set_aside_ = 0;
  const CaseResult* best_ = nullptr;
};

}  // namespace

void add_search_findings(Results& results) {
  const SearchInfo& info = results.run.search.value();
  auto& sections = results.document.sections;
  for (std::size_t i = 0; i < info.searches.size(); ++i) {
    Section section = Findings(results, info, i).section();
    if (i >= most_searches_in_front) section.rank = Section::Rank::detail;
    sections.insert(sections.begin() + static_cast<std::ptrdiff_t>(i), std::move(section));
  }
}

}  // namespace gpuhost::tune
