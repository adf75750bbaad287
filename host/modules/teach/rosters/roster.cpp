#include "host/modules/teach/rosters/roster.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/teach/rosters/matching.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/error.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace gpuhost {
namespace rosters {
namespace {

Form read_form(const std::string& path, const Wish& wish) {
  const Sheet sheet = read_sheet(path);
  std::optional<Form> form = read_canvas_gradebook(sheet, wish);
  if (!form) form = read_moodle_gradebook(sheet, wish);
  if (!form) form = read_moodle_worksheet(sheet);
  if (!form) {
    sheet.refuse(sheet.header,
                 "this is not the header of Canvas's gradebook, of Moodle's grading worksheet, or "
                 "of Moodle's gradebook in English; give the file as it was exported");
  }
  if (form->learners.empty()) sheet.refuse(sheet.header, "no learner is listed below the header");

  std::map<std::string, unsigned> lines;
  for (const Learner& learner : form->learners) {
    const Row& row = sheet.rows[learner.row];
    const auto [first, is_new] = lines.emplace(learner.id, row.line);
    if (is_new || learner.id.empty()) continue;
    sheet.refuse(row, fmt::format("line {} has the number {} too; remove one of the two rows",
                                  first->second, learner.id));
  }
  return std::move(*form);
}

// Moodle shows a comment as HTML, where "kernel<<<1, 32>>>" would vanish and lines would run
// together. The tag in front also keeps a spreadsheet from taking the cell for a formula. Quotes
// and backslashes are spelled out because PHP's reader of CSV takes \" for an escape.
std::string comment_as_html(std::string_view comment) {
  const std::string_view lines = comment.substr(0, comment.find_last_not_of("\r\n") + 1);
  return "<pre>" + replace_all(replace_all(xml_escaped(lines), "\\", "&#92;"), "\n", "<br>") +
         "</pre>";
}

// Canvas exports two decimals, and sees no change beyond them.
std::string grade_text(const Form& form, double points) {
  return replace_all(fmt::format("{:.2f}", points), ".", form.has_decimal_comma ? "," : ".");
}

// Returns what the teacher should be told, or nothing.
std::string fill_row(const Form& form, Row& row, const std::string& grade,
                     const std::string& comment) {
  std::vector<std::string> replaced;
  const std::string earlier = row.at(form.grade_column);
  if (!earlier.empty() && earlier != "-" && number_in(earlier) != number_in(grade)) {
    replaced.push_back(fmt::format("the grade {} is replaced by {}", earlier, grade));
  }
  row.cells[form.grade_column] = {grade};

  if (form.comment_column && !trim(comment).empty()) {
    const std::string html = comment_as_html(comment);
    const std::string earlier_comment = row.at(*form.comment_column);
    if (!earlier_comment.empty() && earlier_comment != html) {
      replaced.emplace_back("the earlier comment is replaced");
    }
    row.cells[*form.comment_column] = {html, true};
  }
  return join(replaced, ", and ");
}

}  // namespace
}  // namespace rosters

Roster::Roster(const std::string& path, const std::string& assignment, const std::string& plugin)
    : form_(rosters::read_form(path, {assignment, plugin})) {}

FilledRoster Roster::fill(const std::vector<RosterMark>& marks, double max_score) const {
  rosters::Sheet sheet = form_.sheet;
  FilledRoster filled{.warnings = form_.warnings};
  if (!form_.full_marks) {
    filled.warnings.push_back(
        fmt::format("{} does not say what '{}' is out of, so its grades are out of {:g}; check "
                    "that this is its maximum in Moodle",
                    sheet.path, sheet.header.at(form_.grade_column), max_score));
  }
  const auto grade_of = [&](const RosterMark& mark) {
    return rosters::grade_text(form_, *mark.share * form_.full_marks.value_or(max_score));
  };

  const rosters::Matcher matcher(form_);
  std::vector<std::vector<const RosterMark*>> marks_of(form_.learners.size());
  std::vector<bool> may_have_submitted(form_.learners.size());
  for (const RosterMark& mark : marks) {
    const rosters::Match match = matcher.find(mark.name, mark.id);
    for (const std::size_t index : match.learners) {
      may_have_submitted[index] = true;
      if (match.doubt.empty()) marks_of[index].push_back(&mark);
    }
    if (match.doubt.empty() || !mark.share) continue;
    filled.warnings.push_back(fmt::format("{}: the grade {} of '{}' is not filled in, since {}",
                                          sheet.path, grade_of(mark), mark.name, match.doubt));
  }

  for (std::size_t index = 0; index < form_.learners.size(); ++index) {
    const rosters::Learner& learner = form_.learners[index];
    const std::vector<const RosterMark*>& own = marks_of[index];
    if (!may_have_submitted[index] && learner.is_expected) {
      filled.without_submission.push_back(learner.name);
    }
    if (std::ranges::none_of(own, [](const RosterMark* mark) { return mark->share.has_value(); })) {
      continue;
    }
    rosters::Row& row = sheet.rows[learner.row];
    const std::string who = sheet.place(row) + ": " + learner.name;
    if (own.size() > 1) {
      std::vector<std::string> names;
      names.reserve(own.size());
      for (const RosterMark* mark : own) names.push_back("'" + mark->name + "'");
      filled.warnings.push_back(
          fmt::format("{} fits the submissions {}, so none is filled in", who, list_of(names)));
    } else if (!learner.why_closed.empty()) {
      filled.warnings.push_back(fmt::format("{} {}, so the grade {} is not filled in", who,
                                            learner.why_closed, grade_of(*own[0])));
    } else {
      const std::string remark = rosters::fill_row(form_, row, grade_of(*own[0]), own[0]->comment);
      if (!remark.empty()) filled.warnings.push_back(who + ": " + remark);
    }
  }
  filled.text = rosters::sheet_text(sheet);
  return filled;
}

}  // namespace gpuhost
