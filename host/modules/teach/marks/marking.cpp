#include "host/modules/teach/marks/marking.hpp"

#include "host/model/cases.hpp"
#include "host/modules/report/content/plain_text.hpp"

#include <fmt/core.h>
#include <gpuhost/report.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>

namespace gpuhost {
namespace {

using Cases = std::vector<CaseResult>;

Cases cases_of(const std::string& variant, Cases cases) {
  std::erase_if(cases, [&](const CaseResult& result) { return result.variant != variant; });
  return cases;
}

// A case that fails, as a starter's does, says nothing against the simulator.
bool shows(const CaseResult& result, const std::string& technique) {
  const auto found = std::ranges::find(result.techniques, technique, &Technique::name);
  return found != result.techniques.end() &&
         (found->state != Technique::State::unchecked || result.status != Status::ok);
}

class VariantMarker {
 public:
  VariantMarker(std::string variant, const Judgement& judgement, const Solution& solution,
                const Rubric& rubric)
      : variant_(std::move(variant)),
        judgement_(judgement),
        solution_(solution),
        rubric_(rubric),
        points_(rubric.points_of(variant_)),
        due_(cases_of(variant_, solution.cases)) {}

  void add_to(std::vector<Mark>& marks) {
    const auto add = [&](Mark mark, double most) {
      if (most == 0) return;
      mark.score = rounded_points(mark.score * most);
      mark.max_score = rounded_points(mark.max_score * most);
      marks.push_back(std::move(mark));
    };
    if (!due_.empty()) add(result(), points_.result);
    if (!cases_of(variant_, solution_.checked_cases).empty()) add(check(), points_.check);
    const Arguments names = techniques();
    // Rounded as running totals, so that the parts add up: 5.33, 5.34 and 5.33 for 16.
    const auto up_to = [&](std::size_t count) {
      return rounded_points(points_.techniques * count / names.size());
    };
    for (std::size_t i = 0; i < names.size(); ++i) {
      add(technique(names[i]), up_to(i + 1) - up_to(i));
    }
    if (!due_.empty()) add(speed(), points_.speed);
  }

 private:
  // These give each mark as a share, from 0 to 1.
  Mark blank(Mark::Part part) const { return {.variant = variant_, .part = part, .max_score = 1}; }

  // Empty if the case of `cases` that is like `due` has a right result.
  std::string failure_in(const Cases& cases, const CaseResult& due) const {
    const CaseResult* const own = find_twin(cases, due);
    if (own != nullptr && has_right_result(*own)) return "";
    if (own != nullptr && own->status != Status::skipped) {
      return due.parameters().to_string() + ": " + first_line(own->message);
    }
    const auto stopped = judgement_.why_stopped.find(variant_);
    return stopped != judgement_.why_stopped.end() ? stopped->second : "it did not run";
  }

  Mark result() {
    Mark mark = blank(Mark::Part::result);
    double all = 0;
    std::size_t failures = 0;
    for (const CaseResult& due : due_) {
      const std::string failure = failure_in(judgement_.cases, due);
      all += rubric_.weight_of(due);
      mark.score += failure.empty() ? rubric_.weight_of(due) : 0;
      if (!failure.empty() && failures++ == 0) mark.remark = failure;
    }
    if (failures > 0 && !cases_of(variant_, judgement_.cases).empty()) {
      mark.remark =
          fmt::format("{} of {} failed; {}", failures, count_of(due_.size(), "case"), mark.remark);
    }
    mark.score = right_share_ = all > 0 ? mark.score / all : failures == 0;
    is_right_ = failures == 0;
    return mark;
  }

  // A race is in the kernel, whichever case shows it, so one finding costs all of this part.
  Mark check() const {
    Mark mark = blank(Mark::Part::check);
    for (const CaseResult& due : cases_of(variant_, solution_.checked_cases)) {
      if (mark.remark.empty()) mark.remark = failure_in(judgement_.checked_cases, due);
    }
    // Work that the host has done gives the checker nothing to find.
    if (mark.remark.empty() && right_share_ == 0 && !due_.empty()) mark.remark = no_right_result;
    mark.score = mark.remark.empty();
    return mark;
  }

  Arguments techniques() const {
    Arguments names;
    for (const CaseResult& due : due_) {
      for (const Technique& one : due.techniques) {
        if (one.name == kernels_write_outputs || std::ranges::count(names, one.name) > 0) continue;
        names.push_back(one.name);
      }
    }
    return names;
  }

  // An empty kernel has no bank conflict either, so a technique counts as far as the result is
  // right.
  Mark technique(const std::string& name) const {
    Mark mark = blank(Mark::Part::technique);
    mark.technique = name;
    if (solution_.run.device.backend == "cpu") return left_out(mark, "cpu cannot see techniques");
    if (std::ranges::none_of(due_, [&](const CaseResult& due) { return shows(due, name); })) {
      return left_out(mark, "the simulator could not run even the solution");
    }
    bool is_met = false;
    for (const CaseResult& own : cases_of(variant_, judgement_.cases)) {
      const auto found = std::ranges::find(own.techniques, name, &Technique::name);
      if (found == own.techniques.end() || !has_right_result(own)) continue;
      is_met = is_met || found->state == Technique::State::met;
      mark.is_unchecked = mark.is_unchecked || found->state == Technique::State::unchecked;
      if (found->state != Technique::State::missed) continue;
      mark.is_unchecked = false;
      mark.remark = "missed with " + own.parameters().to_string();
      return mark;
    }
    mark.is_unchecked = mark.is_unchecked && !is_met;
    mark.score = is_met ? right_share_ : 0;
    mark.remark = mark.is_unchecked ? "unchecked, since the simulator could not run this kernel"
                  : !is_met         ? no_right_result
                  : !is_right_      ? "met, and counted for the cases that are right"
                                    : "";
    return mark;
  }

  Mark speed() const {
    Mark mark = blank(Mark::Part::speed);
    const CaseResult* const due = solution_.speed_case(variant_);
    if (due == nullptr) {
      return left_out(mark, solution_.run.device.backend == "cpu"
                                ? "times on cpu say nothing about a GPU"
                                : "there is no solution here to compare with");
    }
    const Cases cases = cases_of(variant_, judgement_.cases);
    const CaseResult* const own = find_twin(cases, *due);
    if (!is_right_ || std::ranges::count(cases, Status::wrong, &CaseResult::status) > 0) {
      mark.remark = "it counts only once every case passes";
    } else if (!own->rankable() || own->backend != due->backend) {
      mark.is_unchecked = true;
      mark.remark = "unchecked, since this kernel ran on " + own->backend;
    } else {
      const double ratio = own->seconds.median / due->seconds.median;
      const double span = points_.zero_speed - points_.full_speed;
      mark.score = std::clamp((points_.zero_speed - ratio) / span, 0.0, 1.0);
      mark.remark = fmt::format("{} with {}, which is {} the solution's time", format_time(*own),
                                due->parameters().to_string(), format_ratio(ratio));
      if (mark.score < 1) {
        mark.remark += "; up to " + format_ratio(points_.full_speed) + " earns all";
      }
    }
    return mark;
  }

  static Mark left_out(Mark mark, const std::string& reason) {
    mark.max_score = 0;
    mark.is_unchecked = true;
    mark.remark = "unchecked, since " + reason;
    return mark;
  }

  static constexpr const char* no_right_result = "it needs a correct result";

  std::string variant_;
  const Judgement& judgement_;
  const Solution& solution_;
  const Rubric& rubric_;
  Points points_;
  Cases due_;

  // From `result`.
  double right_share_ = 0;
  bool is_right_ = false;
};

}  // namespace

std::vector<Mark> marks_for(const Judgement& judgement, const Solution& solution,
                            const Rubric& rubric) {
  std::vector<Mark> marks;
  for (const std::string& variant : solution.variants()) {
    VariantMarker(variant, judgement, solution, rubric).add_to(marks);
  }
  return marks;
}

bool has_right_result(const CaseResult& result) {
  return result.status == Status::ok ||
         (result.status == Status::wrong && result.message.starts_with(result_is_right));
}

}  // namespace gpuhost
