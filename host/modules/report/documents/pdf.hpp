// The interface to the PDF module, which is loaded only when a PDF is asked for.
#pragma once

#include "host/modules/report/documents/article.hpp"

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

class PdfRenderer : public Module {
 public:
  static constexpr const char* module_name = "pdf";

  virtual std::string why_unusable() const = 0;  // empty if it is usable

  // Takes one page if a smaller type makes that possible, and otherwise as many as it needs.
  // Details are left out, and so is the table of cases where it would add a page to a report with
  // findings.
  virtual Pdf render(const Article& article, Paper paper) const = 0;
};

}  // namespace gpuhost
