// Text that may come from anywhere: a plugin, a results file or the user.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuhost {

// Valid UTF-8 with no control character but tab and line feed; U+FFFD stands for what was there.
std::string printable(std::string_view text);

// The same, with each line end and tab as a space.
std::string one_line(std::string_view text);

// For XML and HTML, between tags or in an attribute in double quotes.
std::string xml_escaped(std::string_view text);

// Up to the first line feed, as one_line shows it.
std::string first_line(std::string_view text);

// The columns that it takes on a terminal.
std::size_t display_width(std::string_view text);

// Breaks at spaces. The first line starts with `lead`, the others with as many spaces, and each
// ends with a line feed.
std::string wrapped(std::string_view text, std::size_t width, const std::string& lead = "");

// A bar that fills `fraction` of `width` columns, in eighths of a column or in ASCII.
std::string text_bar(double fraction, std::size_t width, bool unicode);

// Each line behind four spaces, which make code of it in Markdown, whatever it holds.
std::string indented_lines(std::string_view text);

}  // namespace gpuhost
