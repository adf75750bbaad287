// Exports of Canvas and Moodle, filled in. The samples have the columns that those systems write.
#include "host/modules/teach/rosters/roster.hpp"

#include <doctest/doctest.h>
#include <gpuhost/error.hpp>
#include <gpuhost/support/temporary_folder.hpp>
#include <gpuhost/text.hpp>

#include <random>

namespace {

using namespace gpuhost;
using Marks = std::vector<RosterMark>;

const std::string canvas =
    "Student,ID,SIS Login ID,Section,Class quiz (7),Lab 1: cla (8),Lab 10 (9),Final Score (2026)\n"
    ",,,,,Manual Posting,,\n"
    "    Points Possible,,,,5.00,20.00,10.00,(read only)\n"
    "\"Lovelace, Ada\",1815,ada,Mondays,-1.00,,,80.00\n"
    "\"Gödel, Kurt\",1906,kurt,Mondays,4.00,3.00,,\n"
    "\"Noether, Emmy\",1882,emmy,Mondays,,EX,,\n"
    "\"Euler, Leonhard\",1707,leo,Mondays,,N/A,,\n"
    "\"Student, Test\",99,test,Mondays,,,,\n";

const std::string worksheet =
    "Identifier,\"Full name\",Status,Grade,\"Maximum grade\",\"Grade can be changed\","
    "\"Last modified (grade)\",\"Feedback comments\"\n"
    "\"Participant 11\",\"Ada Lovelace\",Submitted,,20.00,Yes,-,\n"
    "\"Participant 12\",\"Kurt Gödel\",Submitted,3.00,20.00,No,-,\"two\nlines\"\n"
    "\"Participant 13\",\"Emmy Noether\",\"No submission\",,20.00,Yes,-,\n";

const std::string german_worksheet =
    "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Kommentar\n"
    "Teilnehmer/in11,Ada Lovelace,Abgegeben,,\"20,00\",Ja,\"Montag, 5. Mai 2025, 10:00\",-,\n"
    "Teilnehmer/in12,Kurt Gödel,Abgegeben,\"3,00\",\"20,00\",Nein,-,-,\n";

const std::string moodle_gradebook =
    "First name,Last name,Email address,Assignment: Lab (Real),Assignment: Lab (Feedback),"
    "Course total (Real)\n"
    "Ada,Lovelace,ada@example.org,-,,-\n"
    "Johann,Bernoulli,first@example.org,-,,-\n"
    "Johann,Bernoulli,second@example.org,-,,-\n";

const RosterMark ada_in_canvas{"lovelaceada", "1815", 0.875, "Well done"};
const RosterMark ada_in_moodle{"Ada Lovelace", "11", 0.875, ""};

FilledRoster filled_in(const std::string& text, const Marks& marks,
                       const std::string& assignment = "") {
  const TemporaryFolder folder;
  return Roster(folder.write("roster.csv", text), assignment, "cla").fill(marks, 8);
}

std::string refusal(const std::string& text, const std::string& assignment = "") {
  try {
    filled_in(text, {}, assignment);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was accepted";
}

// Replaces every `part`, which must be there.
std::string with(std::string text, const std::string& part, const std::string& other) {
  REQUIRE_MESSAGE(text.find(part) != std::string::npos, part);
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += other.size()) {
    text.replace(at, part.size(), other);
  }
  return text;
}

void check_says(const std::string& message, const std::string& part) {
  CHECK_MESSAGE(message.find(part) != std::string::npos, message, "\nlacks: ", part);
}

void check_warns(const FilledRoster& filled, const std::string& part) {
  check_says(join(filled.warnings, "\n"), part);
}

std::string missing(const FilledRoster& filled) { return join(filled.without_submission, "|"); }

}  // namespace

TEST_CASE("a Canvas gradebook gets a grade scaled to its points, and nothing else changes") {
  const FilledRoster filled = filled_in(canvas, {ada_in_canvas});
  CHECK(filled.text == with(canvas, "-1.00,,", "-1.00,17.50,"));
  CHECK(filled.warnings.empty());
  CHECK(missing(filled) == "Gödel, Kurt");
}

TEST_CASE("Canvas's test student is not missed in another language") {
  const std::string text =
      with(canvas, "\"Student, Test\",99,test", "Testperson,99," + std::string(40, 'e'));
  CHECK(missing(filled_in(text, {ada_in_canvas})) == "Gödel, Kurt");
}

TEST_CASE("a replaced grade is reported, and excused or unassigned learners keep their cell") {
  const FilledRoster filled = filled_in(
      canvas, {{"godelkurt", "1906", 0.5}, {"noetheremmy", "1882", 1}, {"euler", "1707", 1}});
  CHECK(filled.text == with(canvas, "4.00,3.00", "4.00,10.00"));
  check_warns(filled, "roster.csv:5: Gödel, Kurt: the grade 3.00 is replaced by 10.00");
  check_warns(filled, "Noether, Emmy is excused");
  check_warns(filled, "Euler, Leonhard was not given");
  CHECK(filled_in(canvas, {{"godelkurt", "1906", 0.15}}).warnings.empty());
}

TEST_CASE("a submission that was not graded leaves its row alone, and is not missing") {
  const FilledRoster filled = filled_in(canvas, {{"godelkurt", "1906"}, {"nobody", "5"}});
  CHECK(filled.text == canvas);
  CHECK(missing(filled) == "Lovelace, Ada");
  CHECK(filled.warnings.empty());
}

TEST_CASE("a submission with no id is found by name or login, but one with a wrong id is not") {
  for (const char* name : {"Ada Lovelace", "lovelace_ada", "Ada\u00A0Lovelace", "ADA", "1815"}) {
    CHECK(filled_in(canvas, {{name, "", 1}}).text == with(canvas, "-1.00,,", "-1.00,20.00,"));
  }
  const FilledRoster filled = filled_in(canvas, {{"lovelaceada", "5", 1}, {"Lovelace", "", 0}});
  CHECK(filled.text == canvas);
  check_warns(filled, "20.00 of 'lovelaceada' is not filled in, since no row has the number 5");
  check_warns(filled, "no row has that name");
}

TEST_CASE("of two submissions for one row, neither is filled in") {
  const FilledRoster filled = filled_in(canvas, {ada_in_canvas, {"ada", "", 1}});
  CHECK(filled.text == canvas);
  check_warns(filled, "fits the submissions 'lovelaceada' and 'ada'");
}

TEST_CASE("the assignment is chosen by its heading, name, number or whole words") {
  for (const char* wish : {"Lab 10 (9)", "lab 10", "9", "10"}) {
    CHECK(filled_in(canvas, {ada_in_canvas}, wish).text == with(canvas, ",,80.00", ",8.75,80.00"));
  }
  CHECK(filled_in(canvas, {ada_in_canvas}, "Lab 1").text ==
        filled_in(canvas, {ada_in_canvas}).text);
  check_says(refusal(canvas, "Lab"), "one of 'Lab 1: cla (8)' or 'Lab 10 (9)'");
  check_says(refusal(canvas, "Final Score"), "no assignment has 'Final Score'");
  check_says(refusal(with(canvas, ": cla", "")), "'Class quiz (7)', 'Lab 1 (8)' or 'Lab 10 (9)'");
}

TEST_CASE("Canvas's semicolons, decimal commas and separate names are kept") {
  const std::string text =
      "LastName;FirstName;ID;Section;Sums, carries (8)\n"
      "    Points Possible;;;;1.000,00\n"
      "Lovelace;Ada;1815;Mondays;\n";
  CHECK(filled_in(text, {ada_in_canvas}).text == with(text, "Mondays;", "Mondays;875,00"));
}

TEST_CASE("a roster that has been through a spreadsheet gives the same file") {
  const std::string clean = filled_in(canvas, {ada_in_canvas}).text;
  std::string utf16 = "\xFF\xFE";
  for (const char c : with(canvas, "ö", "\xF6")) utf16 += {c, '\0'};
  for (const std::string& text :
       {"\xEF\xBB\xBF" + canvas, with(canvas, "\n", "\r\n"), with(canvas, "ö", "\xF6"), utf16,
        with(with(canvas, ",", "\t"), "\t ", ", "), "sep=,\nGrades,,,,,\n" + canvas + ",,,\n\n",
        with(canvas, "\n", ",,\n"), with(canvas, ",,\n", "\n")}) {
    CHECK(filled_in(text, {ada_in_canvas}).text == clean);
  }
  CHECK(filled_in(with(worksheet, ",", ";"), {}).text == worksheet);
  CHECK(filled_in(with(worksheet, ",Grade,", ", Grade ,"), {}).text == worksheet);
}

TEST_CASE("a file that cannot be filled in is refused with its line") {
  check_says(refusal(with(canvas, "20.00", "0.00")), "roster.csv:3: 'Lab 1: cla' has '0.00'");
  check_says(refusal(with(canvas, "20.00", "\"1,000\"")), ":3: the points possible, '1,000'");
  check_says(refusal(with(canvas, "Points Possible", "")), ":1: the row 'Points Possible'");
  check_says(refusal(with(canvas, "Section", "Day")), ":1: Canvas imports a gradebook only");
  check_says(refusal(with(canvas, "Lab 1:", "Final Grade")), ":1: Canvas would not import");
  check_says(refusal(with(canvas, "1906", "1.9E+15")), ":5: the ID '1.9E+15'");
  check_says(refusal(with(canvas, "1906", "1815")), ":5: line 4 has the number 1815");
  check_says(refusal(with(canvas, "80.00", "80,00")), ":4: this row has 9 cells");
  check_says(refusal(with(canvas, "Ada\"", "Ada")), ":4: a cell goes on");
  check_says(refusal(canvas + "\"Cut"), ":9: a quote is never closed");
  check_says(refusal("Student,ID,Section,A (1)\nPoints Possible,,,5\nAda,1,,N/A\n"), "anonymous");
  check_says(refusal(with(worksheet, "Maximum grade", "Scale")), ":1: this assignment is graded");
  check_says(refusal(with(worksheet, "Last modified", "Changed")), ":1: a worksheet needs");
  check_says(refusal(with(worksheet, "20.00", "0.00")), ":2: the maximum grade is '0.00'");
  check_says(refusal(with(worksheet, "Participant 13", "Total")), ":5: 'Total' is no identifier");
  check_says(refusal(with(german_worksheet, "20,00", "gut\nschlecht")), "not on a scale");
  check_says(refusal(with(moodle_gradebook, "ada@example.org,-", ",Good")), ":2: the grade 'Good'");
  check_says(refusal(with(moodle_gradebook, "(Real)", "(Letter)")), "display type Real");
  check_says(refusal(with(moodle_gradebook, "Email address", "City")), ":1: Moodle imports");
  check_says(refusal("a,b,c,d\n1,2,3,4\n"), ":1: this is not the header");
  check_says(refusal("a,b,c,d\n"), ":1: no learner");
  check_says(refusal(""), "has no header");
  check_says(refusal("PK\x03\x04"), "workbook");
}

TEST_CASE("a roster has at most 16 MiB and two million cells") {
  check_says(refusal(std::string((16 << 20) + 1, 'a')), "16.0 MiB");
  std::string text = "a,b,c" + std::string(100'000, ',') + "d\n";
  for (int row = 0; row < 20; ++row) text += "1\n";
  check_says(refusal(text), "2,000,000 cells at most");
}

TEST_CASE("a Moodle worksheet gets the grade and the comment, unless the grade is locked") {
  const FilledRoster filled =
      filled_in(worksheet, {{"Ada Lovelace", "11", 0.875, "=f<<<1, 2>>>(&a)\n  \"\\\"\x1B\n"},
                            {"Kurt Gödel", "12", 1, "Right"}});
  CHECK(filled.text == with(worksheet, "Submitted,,20.00,Yes,-,",
                            "Submitted,17.50,20.00,Yes,-,\"<pre>=f&lt;&lt;&lt;1, 2&gt;&gt;&gt;"
                            "(&amp;a)<br>  &quot;&#92;&quot;\uFFFD</pre>\""));
  check_warns(filled, "roster.csv:3: Kurt Gödel has a grade that is locked");
  CHECK(missing(filled) == "Emmy Noether");
  check_warns(filled_in(with(worksheet, ",No,", ",Yes,"), {{"Kurt Gödel", "12", 0.15, "Right"}}),
              "Kurt Gödel: the earlier comment is replaced");
}

TEST_CASE("a worksheet in another language is read by the order of its columns") {
  const FilledRoster filled = filled_in(
      german_worksheet, {{"Ada Lovelace", "11", 0.875, "Gut"}, {"Kurt Gödel", "12", 1, "Gut"}});
  CHECK(filled.text == with(with(german_worksheet, "Abgegeben,,", "Abgegeben,17.50,"), "10:00\",-,",
                            "10:00\",-,\"<pre>Gut</pre>\""));
}

TEST_CASE("an anonymous submission is found by its number") {
  CHECK(filled_in(worksheet, {{"Participant_11", "11", 0.875}}).text ==
        filled_in(worksheet, {ada_in_moodle}).text);
}

TEST_CASE("a group's grade goes to its members, and never to the participant with its number") {
  const std::string groups =
      with(with(with(worksheet, "Status", "Group"), "Submitted", "Team 1"), ",No,", ",Yes,");
  const Marks marks{{"Team 1", "13", 0.5}};
  CHECK(filled_in(groups, marks).text ==
        with(with(groups, "Team 1,,", "Team 1,10.00,"), "3.00", "10.00"));
  const FilledRoster filled = filled_in(worksheet, marks);
  CHECK(filled.text == worksheet);
  check_warns(filled, "the number 13 belongs to Emmy Noether");
}

TEST_CASE("Moodle's gradebook is matched by name, and two of one name are not told apart") {
  const FilledRoster filled = filled_in(
      moodle_gradebook, {{"Ada Lovelace", "11", 0.875, "Good"}, {"Johann Bernoulli_12", "12", 1}});
  CHECK(filled.text ==
        with(moodle_gradebook, "ada@example.org,-,", "ada@example.org,7.00,\"<pre>Good</pre>\""));
  check_warns(filled, "out of 8;");
  check_warns(filled, "lines 3 and 4 have that name");
  CHECK(missing(filled).empty());
}

TEST_CASE("whatever the other cells hold, they come back, and filling in again changes nothing") {
  std::mt19937 random(1815);
  const std::vector<std::string> pieces{",", ";", "\t", "\"", "\n", " ", "=", "-", "\\", "é", "a"};
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const char* separator = round % 2 == 0 ? "," : ";";
    const auto line = [&](const std::vector<std::string>& cells) {
      return join(cells, separator) + "\n";
    };
    const auto any_cell = [&] {
      std::string text;
      for (unsigned count = random() % 6; count > 0; --count) {
        const std::string& piece = pieces[random() % pieces.size()];
        text += piece == "\"" ? "\"\"" : piece;
      }
      const bool is_plain =
          text.find_first_of(std::string("\"\n") + separator) == std::string::npos;
      return is_plain && random() % 2 == 0 ? text : '"' + text + '"';
    };
    std::string before = line({"Student", "ID", "Section", "Lab (1)", "Notes"}) +
                         line({"Points Possible", "", "", "64.00", ""});
    std::string after = before;
    Marks marks;
    for (int id = 1; id <= 8; ++id) {
      std::vector<std::string> cells{any_cell(), std::to_string(id), any_cell(), "", any_cell()};
      before += line(cells);
      if (const unsigned points = random() % 100; points <= 64) {
        marks.insert(marks.begin(), {"example", cells[1], points / 64.0});
        cells[3] = std::to_string(points) + ".00";
      }
      after += line(cells);
    }
    const FilledRoster filled = filled_in(before, marks);
    REQUIRE(filled.text == after);
    REQUIRE(filled.without_submission.size() == 8 - marks.size());
    const FilledRoster again = filled_in(after, marks);
    REQUIRE(again.text == after);
    REQUIRE(again.warnings.empty());
  }
}
