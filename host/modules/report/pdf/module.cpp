// galley.cpp sets the article as one column of strips. This cuts that into pages, and shrinks the
// type if that saves one.
#include "host/modules/report/documents/pdf.hpp"

#include "host/modules/report/content/plain_text.hpp"
#include "host/modules/report/pdf/galley.hpp"

#include <cairo-pdf.h>
#include <fmt/core.h>

#include <algorithm>

namespace gpuhost::pdf {
namespace {

constexpr double side_margin = 50;
constexpr double top_margin = 44;
constexpr double usual_size = 10;
constexpr double smallest_size = 8;
constexpr double smallest_size_of_many_pages = 9;
constexpr std::size_t most_pages_to_shrink = 4;
constexpr std::size_t most_optional_cases = 60;
constexpr std::size_t most_cases = 500;

struct Placed {
  Strip strip;
  double top = 0;
};
using Page = std::vector<Placed>;

// Of the strip at `first` and all that have to stay with it.
double chain_height(const Strips& strips, std::size_t first) {
  double height = strips[first].height;
  for (std::size_t i = first; i + 1 < strips.size() && strips[i].keeps_with_next; ++i) {
    height += strips[i + 1].gap + strips[i + 1].height;
  }
  return height;
}

std::vector<Page> paginate(Strips strips, double page_height) {
  std::vector<Page> pages(1);
  double used = 0;
  bool is_kept = false;
  for (std::size_t i = 0; i < strips.size(); ++i) {
    Strip& strip = strips[i];
    const double chain = is_kept ? strip.height : chain_height(strips, i);
    const double needed = chain <= page_height ? chain : strip.height;
    if (used > 0 && used + strip.gap + needed > page_height) {
      pages.emplace_back();
      used = 0;
      if (strip.header && strip.header->height < page_height / 2) {
        pages.back().push_back({*strip.header, 0});
        used = strip.header->height;
      }
    } else if (used > 0) {
      used += strip.gap;
    }
    is_kept = strip.keeps_with_next;
    const double top = std::exchange(used, used + strip.height);
    pages.back().push_back({std::move(strip), top});
  }
  return pages;
}

std::vector<Page> lay_out(Typesetter& type, const Article& article, Paper paper) {
  const auto pages_at = [&](double size, bool with_cases) {
    const Frame frame{paper.width - 2 * side_margin, paper.height - 2 * top_margin, size};
    return paginate(set_galley(type, article, frame, with_cases), frame.height);
  };
  const std::size_t cases = article.cases.rows.size();
  const bool needs_cases =
      cases <= most_cases &&
      std::ranges::count(article.sections, Section::Rank::main, &Section::rank) == 0;
  double size = usual_size;
  std::vector<Page> pages = pages_at(size, needs_cases);
  // Smaller type has to save a page, and the smallest has to leave only one.
  const std::size_t usual_pages = pages.size();
  const double least = usual_pages == 2 ? smallest_size : smallest_size_of_many_pages;
  const bool may_shrink = usual_pages > 1 && usual_pages <= most_pages_to_shrink;
  for (int step = 1; may_shrink && pages.size() == usual_pages; ++step) {
    const double smaller = usual_size - 0.25 * step;
    if (smaller < least) break;
    if (std::vector<Page> tighter = pages_at(smaller, needs_cases); tighter.size() < usual_pages) {
      pages = std::move(tighter);
      size = smaller;
    }
  }
  if (needs_cases || cases == 0 || cases > most_optional_cases) return pages;
  std::vector<Page> fuller = pages_at(size, true);
  return fuller.size() == pages.size() ? fuller : pages;
}

cairo_status_t append_bytes(void* text, const unsigned char* bytes, unsigned length) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), length);
  return CAIRO_STATUS_SUCCESS;
}

Pdf render(const Article& article, Paper paper) {
  Typesetter type;
  const std::vector<Page> pages = lay_out(type, article, paper);
  Pdf pdf{.pages = pages.size(), .lacks_glyphs = type.lacks_glyphs()};

  cairo_surface_t* surface =
      cairo_pdf_surface_create_for_stream(append_bytes, &pdf.bytes, paper.width, paper.height);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE,
                                 one_line(article.title).c_str());
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_AUTHOR,
                                 one_line(article.author).c_str());
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "gpuhost");
  cairo_t* cairo = cairo_create(surface);
  for (std::size_t i = 0; i < pages.size(); ++i) {
    for (const auto& [strip, top] : pages[i]) strip.draw(cairo, {side_margin, top_margin + top});
    if (pages.size() > 1) {
      const Strip number = text_strips(type, fmt::format("{} / {}", i + 1, pages.size()),
                                       {smallest_size, false, ink::muted}, 0, 0)
                               .front();
      number.draw(cairo,
                  {(paper.width - number.lines[0].width) / 2, paper.height - 0.8 * top_margin});
    }
    cairo_show_page(cairo);
  }
  cairo_status_t status = cairo_status(cairo);
  cairo_destroy(cairo);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) pdf.error = cairo_status_to_string(status);
  return pdf;
}

class PdfModule final : public PdfRenderer {
 public:
  std::string why_unusable() const override {
    return Typesetter().has_fonts() ? "" : "no font is installed";
  }
  Pdf render(const Article& article, Paper paper) const override {
    return pdf::render(article, paper);
  }
};

}  // namespace
}  // namespace gpuhost::pdf

GPUHOST_MODULE(gpuhost::pdf::PdfModule)
