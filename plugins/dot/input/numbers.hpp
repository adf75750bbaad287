// Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5 or 1.2345E+03.
#pragma once

#include "cell.hpp"

namespace dot {

// All of a file's numbers share one decimal mark, which those that can be read only one way settle.
// Where none does, "1.234" has a decimal point, and "1,234" is refused unless a comma is preferred.
std::vector<float> parse_numbers(const Cells& cells, bool prefers_decimal_comma,
                                 const std::string& path);

// Why a vector cannot hold this value; null if it can.
const char* unfit_for_float(double value);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool fits_decimal_comma(std::string_view text);
bool is_numeral(std::string_view text);  // with either mark

// Neither a number, nor a mistyped one, nor what programs write in place of one, such as NaN.
bool is_word(std::string_view text);

}  // namespace dot
