// The user's own text for a report.
#pragma once

#include <gpuhost/document.hpp>

namespace gpuhost {

// Throws an InputError for a file that cannot be read, is too large or is no plain text.
std::string read_notes(const std::string& path);

// Headings, paragraphs, lists and fenced code are told apart as in Markdown; all else stays as it
// was typed. A line by itself that repeats one of `known_headings` is a heading too. Text before
// the first heading makes a section with none.
std::vector<Section> parse_notes(std::string_view text,
                                 const std::vector<std::string>& known_headings);

// Puts a request for the learner's own answer where each section had its generated ones.
void leave_answers_out(Document& document);

// Puts the notes' blocks in the place of that request, or else of all that the section has.
void fill_in(Section& section, std::vector<Section::Block> notes);

// Regardless of case, spacing, emphasis marks and a closing colon.
bool is_same_heading(std::string_view a, std::string_view b);

}  // namespace gpuhost
