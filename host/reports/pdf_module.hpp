#pragma once

#include "host/reports/article.hpp"

namespace gpuhost {

// In points.
struct Paper {
  double width;
  double height;
};
inline constexpr Paper letter_paper{612, 792};
inline constexpr Paper a4_paper{595.276, 841.89};

struct Pdf {
  std::string bytes;
  std::size_t pages = 0;
  bool lacks_glyphs = false;  // no installed font has some character
  std::string error;
};

// What the module "pdf" exports; see common/module.hpp.
struct PdfModule {
  std::string (*why_unusable)();  // empty if it is usable

  // Takes one page if a smaller type makes that possible, and otherwise as many as it needs.
  // Details are left out, and so is the table of cases where it would add a page to a report with
  // findings.
  Pdf (*render)(const Article& article, Paper paper);
};

}  // namespace gpuhost
