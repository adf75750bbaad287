// An export seen as a form to fill in: whose each row is, and which cells take the grade and the
// comment. Each kind of export has a reader that works this out, and roster.cpp does the filling.
#pragma once

#include "host/modules/teach/rosters/sheet.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace gpuhost::rosters {

struct Learner {
  std::size_t row = 0;  // among the sheet's rows
  std::string name;     // for messages
  std::string id;       // the number in the names of the download, if the export has it
  std::vector<std::string> aliases;  // what a submission may be called: names, logins, addresses
  std::string group;                 // where a group hands in together
  std::string why_closed;            // if the grade must stay as it is
  bool is_expected = true;           // to hand something in
};

struct Form {
  Sheet sheet;
  std::vector<Learner> learners;
  std::size_t grade_column = 0;
  std::optional<std::size_t> comment_column;  // which holds HTML
  std::optional<double> full_marks;           // empty if the export does not say
  bool has_decimal_comma = false;

  // Moodle names a group's folder with the group's number, which may also be some participant's.
  bool ids_need_names = false;

  std::vector<std::string> warnings;
};

// What the teacher has said about the column to fill.
struct Wish {
  std::string assignment;  // may be empty
  std::string plugin;
};

// Each returns nothing if the sheet is of another kind, and throws an InputError if it is of this
// kind but cannot be filled in.
std::optional<Form> read_canvas_gradebook(const Sheet& sheet, const Wish& wish);
std::optional<Form> read_moodle_gradebook(const Sheet& sheet, const Wish& wish);
std::optional<Form> read_moodle_worksheet(const Sheet& sheet);

}  // namespace gpuhost::rosters
