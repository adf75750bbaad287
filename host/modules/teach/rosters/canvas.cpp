// Canvas's gradebook export. Its header and its row of points are English in every language.
//
//   Student,ID,SIS Login ID,Section,Lab 1 (2718),Current Score
//   ,,,,Manual Posting,                          <- only if some grades are held back
//       Points Possible,,,,20.00,(read only)
//   "Lovelace, Ada",1815,ada,Mondays,,
#include "host/modules/teach/rosters/assignments.hpp"
#include "host/modules/teach/rosters/form.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuhost::rosters {
namespace {

bool is_digits(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool is_row_of_points(const Row& row) { return contains(row.at(0), "Points Possible"); }

// A total may end in a number too, as "Final Score (2026)" does for a grading period. Where the
// points would be, it says "(read only)" in the teacher's language, or nothing for an override.
std::vector<Assignment> canvas_assignments(const Sheet& sheet, const Row& points) {
  std::vector<Assignment> assignments;
  for (std::size_t column = 0; column < points.cells.size(); ++column) {
    const std::optional<Assignment> one = assignment_in(sheet, column);
    if (!one || !is_digits(one->tag) || one->title == "Override Score") continue;
    const std::string possible = points.at(column);
    if (possible.empty() || std::ranges::any_of(possible, is_digit)) assignments.push_back(*one);
  }
  if (assignments.empty()) {
    sheet.refuse(sheet.header,
                 "no column is an assignment, such as 'Lab 1 (2718)'; publish the assignment in "
                 "Canvas, and export the gradebook again");
  }
  return assignments;
}

void check_title(const Sheet& sheet, const std::string& title) {
  for (const char* words : {"Current Score", "Current Points", "Current Grade", "Final Score",
                            "Final Points", "Final Grade", "Override Score", "Override Grade"}) {
    if (!contains(title, words)) continue;
    sheet.refuse(sheet.header,
                 fmt::format("Canvas would not import '{}', since it takes any column with '{}' "
                             "for a total; rename the assignment, and export again",
                             title, words));
  }
}

double points_possible(const Sheet& sheet, const Row& points, const Assignment& assignment) {
  const std::string text = points.at(assignment.column);
  const std::optional<double> possible = number_in(text);
  if (!possible || *possible <= 0) {
    sheet.refuse(points, fmt::format("'{}' has '{}' as its points possible, but needs a number "
                                     "above 0; set its points in Canvas, and export again",
                                     assignment.title, text));
  }
  // Canvas writes two decimals, so three digits come from a spreadsheet and may be thousands.
  if (text.size() > 4 && text.find_last_of(".,") == text.size() - 4) {
    sheet.refuse(points, fmt::format("the points possible, '{}', can be read in two ways; write "
                                     "them with two decimals, such as 1000.00",
                                     text));
  }
  return *possible;
}

Learner canvas_learner(const Form& form, std::size_t index, std::size_t id_column) {
  const Sheet& sheet = form.sheet;
  const Row& row = sheet.rows[index];
  const std::string name = id_column == 1 ? row.at(0) : row.at(0) + ", " + row.at(1);
  Learner learner{.row = index, .name = name, .id = row.at(id_column), .aliases = {name}};
  if (!is_digits(learner.id)) {
    sheet.refuse(row, fmt::format("the ID '{}' is not a whole number; a spreadsheet may have "
                                  "changed it, so export the gradebook again",
                                  learner.id));
  }
  if (const std::size_t comma = name.find(','); comma != std::string::npos) {
    learner.aliases.push_back(name.substr(comma + 1) + " " + name.substr(0, comma));
  }
  for (const char* heading : {"ID", "SIS User ID", "SIS Login ID"}) {
    if (const auto column = sheet.column({heading})) learner.aliases.push_back(row.at(*column));
  }

  const std::string grade = lower_case(row.at(form.grade_column));
  if (grade == "ex") learner.why_closed = "is excused";
  if (grade == "n/a") learner.why_closed = "was not given this assignment";

  // Student View adds a learner. Its name may be translated, but its login is always a hash.
  const std::optional<std::size_t> login = sheet.column({"SIS Login ID"});
  const bool has_hash = login && row.at(*login).size() == 40 &&
                        row.at(*login).find_first_not_of("0123456789abcdef") == std::string::npos;
  const bool is_test_student = name == "Student, Test" || name == "Test Student" ||
                               (has_hash && index + 1 == sheet.rows.size());
  learner.is_expected = learner.why_closed.empty() && !is_test_student;
  return learner;
}

}  // namespace

std::optional<Form> read_canvas_gradebook(const Sheet& sheet, const Wish& wish) {
  const bool has_two_names = sheet.column({"LastName"}) == 0U && sheet.column({"FirstName"}) == 1U;
  const std::size_t id_column = has_two_names ? 2 : 1;
  if (!has_two_names && sheet.column({"Student"}) != 0U) return std::nullopt;
  if (sheet.column({"ID"}) != id_column || !sheet.column({"Section"})) {
    sheet.refuse(sheet.header,
                 "Canvas imports a gradebook only with 'ID' right after the name, and with "
                 "'Section'; export it again");
  }
  const auto points = std::ranges::find_if(sheet.rows, is_row_of_points);
  if (points == sheet.rows.end()) {
    sheet.refuse(
        sheet.header,
        "the row 'Points Possible' is missing below the header; export the gradebook again");
  }
  const Assignment assignment = choose_assignment(sheet, canvas_assignments(sheet, *points), wish);
  check_title(sheet, assignment.title);

  const std::string possible = points->at(assignment.column);
  Form form{.sheet = sheet,
            .grade_column = assignment.column,
            .full_marks = points_possible(sheet, *points, assignment),
            .has_decimal_comma = possible.find(',', possible.rfind('.') + 1) != std::string::npos ||
                                 (sheet.separator == ';' && is_digits(possible))};
  if (sheet.separator == '\t') form.sheet.separator = ',';  // Canvas imports no tabs

  for (std::size_t index = 0; index < sheet.rows.size(); ++index) {
    const Row& row = sheet.rows[index];
    if (!row.at(id_column).empty()) {
      form.learners.push_back(canvas_learner(form, index, id_column));
    } else if (!row.at(0).empty() && !is_row_of_points(row)) {
      form.warnings.push_back(fmt::format("{}: '{}' has no ID, so the row is not filled in",
                                          sheet.place(row), row.at(0)));
    }
  }
  const auto is_hidden = [&](const Learner& learner) {
    return sheet.rows[learner.row].at(assignment.column) == "N/A";
  };
  if (!form.learners.empty() && std::ranges::all_of(form.learners, is_hidden)) {
    sheet.refuse(sheet.header,
                 fmt::format("'{}' is N/A for everyone, so Canvas would import no grade; it is "
                             "assigned to nobody, or is anonymous and not yet posted",
                             assignment.title));
  }
  return form;
}

}  // namespace gpuhost::rosters
