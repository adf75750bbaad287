// Moodle's two exports. The grading worksheet belongs to one assignment, and has its maximum and
// the numbers of the download. The gradebook has neither.
//
//   Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,...,Feedback comments
//   Participant 1815,Ada Lovelace,Submitted for grading,,20.00,Yes,...,
//
//   First name,Last name,Email address,Assignment: Lab 1 (Real),Assignment: Lab 1 (Feedback),...
//   Ada,Lovelace,ada@example.org,-,,...
//
// Both are written with commas, which the import expects unless told otherwise. Grades get a
// decimal point, which Moodle reads in every language, while it reads a decimal comma only in some.
#include "host/modules/teach/rosters/assignments.hpp"
#include "host/modules/teach/rosters/form.hpp"
#include "host/system/strings.hpp"

#include <fmt/core.h>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuhost::rosters {
namespace {

struct WorksheetColumns {
  std::size_t identifier = 0;
  std::size_t grade = 0;
  std::size_t maximum = 0;
  std::optional<std::size_t> name, group, can_change, comment;
};

bool every_cell(const Sheet& sheet, std::size_t column, const auto& is_such) {
  return column < sheet.header.cells.size() &&
         std::ranges::all_of(sheet.rows, [&](const Row& row) { return is_such(row.at(column)); });
}

// "1815" for "Participant 1815" and "Teilnehmer/in1815", and nothing for other text.
std::string participant_number(const std::string& identifier) {
  const std::size_t last_letter = identifier.find_last_not_of("0123456789");
  return last_letter == std::string::npos ? "" : identifier.substr(last_letter + 1);
}

bool is_no(const std::string& word) {
  constexpr std::array<std::string_view, 11> words{"no",  "non", "nein", "nee", "não", "nej",
                                                   "nei", "nie", "ne",   "ei",  "Нет"};
  return std::ranges::find(words, lower_case(word)) != words.end();
}

// In any language a date has words and several digits, and a missing one is a dash.
bool is_date(const std::string& text) {
  return text == "-" || (std::ranges::count_if(text, is_digit) >= 7 && text.size() < 100 &&
                         contains(text, " ") && !text.starts_with('<'));
}

std::optional<WorksheetColumns> english_columns(const Sheet& sheet) {
  const auto identifier = sheet.column({"Identifier"});
  const auto grade = sheet.column({"Grade"});
  const auto maximum = sheet.column({"Maximum Grade", "Maximum grade"});
  if (!identifier || !grade) return std::nullopt;
  if (!maximum && sheet.column({"Scale"})) {
    sheet.refuse(sheet.header,
                 "this assignment is graded on a scale, and gpuhost gives points; set its grade "
                 "type to Point, and download the worksheet again");
  }
  if (!maximum || !sheet.column({"Last modified (grade)"})) {
    sheet.refuse(sheet.header,
                 "a worksheet needs its columns 'Maximum grade' and 'Last modified (grade)'; "
                 "download it again");
  }
  return WorksheetColumns{.identifier = *identifier,
                          .grade = *grade,
                          .maximum = *maximum,
                          .name = sheet.column({"Full name"}),
                          .group = sheet.column({"Group"}),
                          .can_change = sheet.column({"Grade can be changed"}),
                          .comment = sheet.column({"Feedback comments"})};
}

// The headings are translated, but the order of the columns is the same in every language. The
// maximum is one number for everyone, with the grades before it and a yes or no and a date after
// it. The comments follow the last date.
std::optional<WorksheetColumns> translated_columns(const Sheet& sheet) {
  const std::size_t width = sheet.header.cells.size();
  std::size_t last_date = width - 1;
  while (last_date > 0 && !every_cell(sheet, last_date, is_date)) --last_date;
  if (last_date == 0 || participant_number(sheet.rows[0].at(0)).empty()) return std::nullopt;

  const auto is_grade = [](const std::string& text) { return text.empty() || number_in(text); };
  const auto is_words = [&](const std::string& text) { return !is_grade(text); };
  std::vector<std::size_t> maxima;
  for (std::size_t column = 3; column + 1 < last_date; ++column) {
    const std::optional<double> first = number_in(sheet.rows[0].at(column));
    const auto is_same = [&](const std::string& text) { return number_in(text) == first; };
    const bool precedes_date =
        every_cell(sheet, column + 2, is_date) || every_cell(sheet, column + 3, is_date);
    if (first && precedes_date && every_cell(sheet, column, is_same) &&
        every_cell(sheet, column - 1, is_grade) && every_cell(sheet, column + 1, is_words)) {
      maxima.push_back(column);
    }
  }
  if (maxima.size() != 1) {
    sheet.refuse(sheet.header,
                 "cannot tell which column of this worksheet is the maximum grade; the assignment "
                 "must be graded in points, not on a scale; if it is, download the worksheet and "
                 "upload it again with Moodle set to English");
  }
  WorksheetColumns columns{.grade = maxima[0] - 1, .maximum = maxima[0]};
  if (columns.grade > 2) columns.name = 1;  // an anonymous worksheet has only the status there
  // The state of a marking workflow may stand between the maximum and the yes or no.
  columns.can_change = columns.maximum + (every_cell(sheet, columns.maximum + 2, is_date) ? 1 : 2);
  if (last_date + 1 < width) columns.comment = last_date + 1;
  return columns;
}

void add_logins(Learner& learner, const Sheet& sheet) {
  for (const char* heading : {"Email address", "Username", "ID number"}) {
    const std::optional<std::size_t> column = sheet.column({heading});
    if (column) learner.aliases.push_back(sheet.rows[learner.row].at(*column));
  }
}

Learner participant(const Sheet& sheet, std::size_t index, const WorksheetColumns& columns) {
  const Row& row = sheet.rows[index];
  const std::string identifier = row.at(columns.identifier);
  Learner learner{.row = index,
                  .name = columns.name ? row.at(*columns.name) : identifier,
                  .id = participant_number(identifier)};
  if (learner.id.empty()) {
    sheet.refuse(row, fmt::format("'{}' is no identifier such as 'Participant 1815'; remove the "
                                  "row, or download the worksheet again",
                                  identifier));
  }
  learner.aliases = {learner.name, identifier};
  add_logins(learner, sheet);
  if (columns.group) learner.group = row.at(*columns.group);
  if (columns.can_change && is_no(row.at(*columns.can_change))) {
    learner.why_closed = "has a grade that is locked or overridden in Moodle";
  }
  return learner;
}

std::vector<Assignment> moodle_assignments(const Sheet& sheet) {
  std::vector<Assignment> assignments;
  for (std::size_t column = 0; column < sheet.header.cells.size(); ++column) {
    const std::optional<Assignment> one = assignment_in(sheet, column);
    if (!one || one->tag != "Real") continue;
    const bool is_total = one->title.ends_with(" total") && !one->title.starts_with("Assignment: ");
    if (!is_total) assignments.push_back(*one);
  }
  if (assignments.empty()) {
    sheet.refuse(sheet.header,
                 "no column holds an assignment's points, such as 'Assignment: Lab 1 (Real)'; "
                 "export it again with the display type Real");
  }
  return assignments;
}

}  // namespace

std::optional<Form> read_moodle_worksheet(const Sheet& sheet) {
  std::optional<WorksheetColumns> columns = english_columns(sheet);
  if (!columns) columns = translated_columns(sheet);
  if (!columns) return std::nullopt;

  Form form{.sheet = sheet,
            .grade_column = columns->grade,
            .comment_column = columns->comment,
            .full_marks = number_in(sheet.rows[0].at(columns->maximum)),
            .ids_need_names = true};
  form.sheet.separator = ',';
  // The import would not know a heading with spaces around it.
  for (Cell& heading : form.sheet.header.cells) heading.text = std::string(trim(heading.text));
  for (std::size_t index = 0; index < sheet.rows.size(); ++index) {
    form.learners.push_back(participant(sheet, index, *columns));
    const std::string maximum = sheet.rows[index].at(columns->maximum);
    if (form.full_marks.value_or(0) <= 0 || number_in(maximum) != form.full_marks) {
      sheet.refuse(sheet.rows[index],
                   fmt::format("the maximum grade is '{}', but must be one number above 0 for "
                               "everyone; set it in Moodle, and download the worksheet again",
                               maximum));
    }
  }
  return form;
}

std::optional<Form> read_moodle_gradebook(const Sheet& sheet, const Wish& wish) {
  const auto first_name = sheet.column({"First name"});
  const auto last_name = sheet.column({"Last name", "Surname"});
  if (!first_name || !last_name) return std::nullopt;
  if (!sheet.column({"Email address", "Username", "ID number"})) {
    sheet.refuse(sheet.header,
                 "Moodle imports a gradebook only by 'Email address', 'Username' or 'ID number', "
                 "and this has none of them; use the assignment's grading worksheet");
  }
  const Assignment assignment = choose_assignment(sheet, moodle_assignments(sheet), wish);
  Form form{.sheet = sheet,
            .grade_column = assignment.column,
            .comment_column = sheet.column({assignment.title + " (Feedback)"})};
  form.sheet.separator = ',';

  const std::optional<std::size_t> suspended = sheet.column({"Suspended"});
  for (std::size_t index = 0; index < sheet.rows.size(); ++index) {
    const Row& row = sheet.rows[index];
    const std::string grade = row.at(assignment.column);
    if (!grade.empty() && grade != "-" && !number_in(grade)) {
      sheet.refuse(row, fmt::format("the grade '{}' is no number; '{}' must be graded in points, "
                                    "not on a scale",
                                    grade, assignment.title));
    }
    const std::string name(trim(row.at(*first_name) + " " + row.at(*last_name)));
    Learner learner{.row = index,
                    .name = name,
                    .aliases = {name, row.at(*last_name) + " " + row.at(*first_name)},
                    .is_expected = !suspended || row.at(*suspended) != "Yes"};
    add_logins(learner, sheet);
    form.learners.push_back(learner);
  }
  return form;
}

}  // namespace gpuhost::rosters
