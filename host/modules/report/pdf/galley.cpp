#include "host/modules/report/pdf/galley.hpp"

#include "host/modules/report/documents/chart_layout.hpp"
#include "host/modules/report/documents/request_layout.hpp"
#include "host/modules/report/pdf/table_layout.hpp"

#include <algorithm>

namespace gpuhost::pdf {
namespace {

constexpr Colour heading_colour = 0x0b4f7c;
constexpr Colour caveat_ground = 0xfff4d9;
constexpr double small_print = 0.88;

// As parts of the frame's width. Curves need more room than bars.
constexpr double widest_table_beside_bars = 0.62;
constexpr double widest_table_beside_curves = 0.48;
constexpr double widest_chart = 0.8;

class Galley {
 public:
  Galley(Typesetter& type, const Frame& frame) : type_(type), frame_(frame), em_(frame.font_size) {}

  Strips set(const Article& article, bool with_cases) {
    masthead(article);
    for (const Section& main : article.sections) {
      if (main.rank == Section::Rank::main) section(main, em_);
    }
    explanation(article.explanation);
    if (with_cases) section({.heading = article.cases_heading, .blocks = {article.cases}}, em_);

    Strip rule{.keeps_with_next = true};
    rule.add_rule(0, frame_.width, ink::rule);
    append({rule}, 0.9);
    for (const Section& note : article.sections) {
      if (note.rank == Section::Rank::footnote) footnote(note);
    }
    std::string facts;
    for (const auto& [name, value] : article.facts) {
      facts += name + ":\u00a0" + value + (value.ends_with('.') ? "  " : ".  ");
    }
    footnote({.heading = Article::facts_heading, .blocks = {Paragraph{facts}}});
    return std::move(strips_);
  }

 private:
  void append(Strips more, double gap_in_ems, bool keeps_with_next = false) {
    if (more.empty()) return;
    more.front().gap = gap_in_ems * em_;
    more.back().keeps_with_next = more.back().keeps_with_next || keeps_with_next;
    for (Strip& strip : more) strips_.push_back(std::move(strip));
  }

  Strips text(const std::string& words, const Font& font, double left = 0) {
    return text_strips(type_, words, font, left, frame_.width - left);
  }

  void masthead(const Article& article) {
    append(text(article.title, {1.55 * em_, true}), 0);
    Strips byline = text(article.byline, {em_, false, ink::muted});
    byline.back().height += 0.4 * em_;
    byline.back().add_rule(byline.back().height, frame_.width, ink::rule);
    append(std::move(byline), 0.1);
    for (const std::string& caveat : article.caveats) {
      const Strip words = stacked(text_strips(type_, caveat, {em_, true}, 0, frame_.width - em_));
      Strip box{words.height + 0.6 * em_};
      box.shapes.push_back(
          {{{0, 0}, {frame_.width, 0}, {frame_.width, box.height}, {0, box.height}},
           caveat_ground});
      box.add(words, {0.5 * em_, 0.3 * em_});
      append({box}, 0.5);
    }
  }

  void section(const Section& section, double size) {
    if (!section.heading.empty()) {
      const double heading_size = size < em_ ? size : 1.15 * size;
      append(text(section.heading, {heading_size, true, heading_colour}), size < em_ ? 0.4 : 0.85,
             true);
    }
    const std::vector<Section::Block>& blocks = section.blocks;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const bool is_figure =
          std::holds_alternative<Table>(blocks[i]) || std::holds_alternative<Chart>(blocks[i]);
      const bool follows_heading = i == 0 && !section.heading.empty();
      const double gap = follows_heading ? (is_figure ? 0.25 : 0.1) : (is_figure ? 0.85 : 0.55);
      if (Strips both =
              i + 1 < blocks.size() ? side_by_side(blocks[i], blocks[i + 1], size) : Strips{};
          !both.empty()) {
        append(std::move(both), gap);
        ++i;
      } else {
        append(std::visit([&](const auto& block) { return alone(block, size); }, blocks[i]), gap);
      }
    }
  }

  void explanation(const Explanation& explanation) {
    if (explanation.heading.empty()) return;
    section({.heading = explanation.heading, .blocks = {Paragraph{explanation.introduction}}}, em_);
    const Font aside{small_print * em_, false, ink::muted};
    for (const ExplainedKernel& kernel : explanation.kernels) {
      if (!kernel.variant.empty()) append(text(kernel.variant, aside), 1.1, true);
      append(text(kernel.name + ": " + kernel.headline, {em_, true}),
             kernel.variant.empty() ? 1.1 : 0, !kernel.facts.empty());
      for (const Advice& one : kernel.advice) advice(one);
      for (const std::string& remark : kernel.remarks) append(text(remark, {em_}), 0.3);
      for (const Listing& one : kernel.listings) listing(one);
      if (!kernel.facts.empty()) append(text(kernel.facts, aside), 0.4);
    }
    for (const Section& overall : explanation.sections) section(overall, em_);
  }

  Font code_font() const { return {.size = 0.78 * em_, .is_monospace = true}; }

  void advice(const Advice& advice) {
    if (!advice.where.empty()) {
      append(text(advice.where + "  " + advice.source, code_font(), em_), 0.5, true);
    }
    append(text(advice.cause + " " + advice.cure, {em_}, em_), 0.2);
    if (!advice.picture) return;
    append(text(advice.picture->caption, {small_print * em_, false, ink::muted}, em_), 0.3, true);
    Strip strip;
    strip.add(picture_strip(draw_request(*advice.picture, 0.75 * frame_.width, 0.75 * em_)),
              {em_, 0});
    append({strip}, 0.2);
  }

  void listing(const Listing& listing) {
    append(text(listing.caption(), {small_print * em_, false, ink::muted}), 0.6, true);
    for (const Listing::Line& line : listing.lines) {
      Strip row = stacked(text(line.margin() + line.text, code_font()));
      row.shapes.push_back(
          {{{0, 0}, {frame_.width, 0}, {frame_.width, row.height}, {0, row.height}},
           shade_of(line.share)});
      append({row}, 0);
    }
  }

  void footnote(const Section& note) { section(note, small_print * em_); }

  Strips alone(const Paragraph& paragraph, double size) {
    return paragraph.is_code ? text(paragraph.text, code_font(), size)
                             : text(paragraph.text, {size});
  }

  Strips alone(const List& list, double size) {
    const auto mark = [&](std::size_t i) {
      return list.numbered ? std::to_string(i) + "." : "\u2022";
    };
    const double indent = type_.width_of(mark(list.items.size()), {size}) + 0.9 * size;
    Strips strips;
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      Strips item = text(list.items[i], {size}, indent);
      TextLine bullet = type_.lines(mark(i + 1), {size}).front();
      bullet.at.x = indent - 0.5 * size - bullet.width;
      item.front().lines.insert(item.front().lines.begin(), bullet);
      item.front().gap = 0.1 * size;
      strips.insert(strips.end(), item.begin(), item.end());
    }
    return strips;
  }

  Strips alone(const Table& table, double size) {
    return TableLayout(type_, table, 0.92 * size).strips(frame_.width);
  }

  Strips alone(const Chart& chart, double size) {
    return {chart_strip(chart, widest_chart * frame_.width, 11.5 * size, size)};
  }

  // Two charts, or a narrow table and a chart, share a row. Empty for any other pair.
  Strips side_by_side(const Section::Block& first, const Section::Block& second, double size) {
    const double gutter = 2 * size;
    const auto* chart = std::get_if<Chart>(&second);
    if (chart == nullptr) return {};
    Strip row;
    double left = (frame_.width + gutter) / 2;
    if (const auto* other = std::get_if<Chart>(&first)) {
      row = chart_strip(*other, left - gutter, 11 * size, size);
    } else if (const auto* table = std::get_if<Table>(&first)) {
      const TableLayout layout(type_, *table, 0.92 * size);
      const bool has_bars = chart->kind == Chart::Kind::bars;
      const double widest = has_bars ? widest_table_beside_bars : widest_table_beside_curves;
      if (layout.compact_width() > widest * frame_.width) return {};
      left = std::max(left, layout.compact_width() + gutter);
      row = stacked(layout.strips(left - gutter));
      if (row.height > frame_.height / 2) return {};
    } else {
      return {};
    }
    row.add(chart_strip(*chart, frame_.width - left, 11 * size, size), {left, 0});
    return {row};
  }

  Strip chart_strip(const Chart& chart, double width, double plot_height, double size) {
    Strip strip;
    if (!chart.title.empty()) {
      strip = stacked(text_strips(type_, chart.title, {0.92 * size, true}, 0, width));
    }
    const auto drawn_at = [&](double font_size) {
      return draw_chart(chart, {width, plot_height, font_size, [&](const std::string& words) {
                                  return type_.width_of(words, {font_size});
                                }});
    };
    Drawing drawing = drawn_at(small_print * size);
    if (const double room = 0.85 * frame_.height; drawing.height > room) {
      drawing = drawn_at(drawing.font_size * room / drawing.height);
    }
    strip.add(picture_strip(std::move(drawing)), {0, strip.height + 0.2 * size});
    return strip;
  }

  Strip picture_strip(Drawing drawing) {
    Strip picture{.height = drawing.height,
                  .shapes = std::move(drawing.shapes),
                  .discs = std::move(drawing.discs)};
    for (const Label& label : drawing.labels) {
      TextLine line = type_.lines(label.text, {drawing.font_size, false, label.colour}).front();
      line.at = {-line.width * static_cast<int>(label.anchor) / 2, 0};
      picture.add(std::move(line), label.at);
    }
    return picture;
  }

  Typesetter& type_;
  Frame frame_;
  double em_;
  Strips strips_;
};

}  // namespace

Strips set_galley(Typesetter& type, const Article& article, const Frame& frame, bool with_cases) {
  return Galley(type, frame).set(article, with_cases);
}

}  // namespace gpuhost::pdf
