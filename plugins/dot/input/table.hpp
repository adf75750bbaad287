// Finds the one row or column of numbers in text or CSV, as editors and spreadsheets save it.
#pragma once

#include "cell.hpp"

namespace dot {

struct TableVector {
  Cells cells;
  bool prefers_decimal_comma = false;  // semicolons go with decimal commas
  Cell last_heading;                   // empty if there is none
  std::string remark;
};

TableVector vector_in(std::string_view text, const std::string& path);

// All that stands between spaces, tabs and line ends.
Cells words_of(std::string_view text);

}  // namespace dot
