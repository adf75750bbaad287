// Markdown, HTML and PDF: the notes, the charts and the pages.
#include "sample_results.hpp"

#include "host/modules/report/documents/chart_layout.hpp"
#include "host/modules/report/documents/notes.hpp"
#include "host/modules/report/documents/scale.hpp"

#include <gpuhost/support/process.hpp>
#include <gpuhost/text.hpp>

#include <cmath>
#include <filesystem>
#include <random>

using namespace gpuhost;
using namespace gpuhost::samples;
using testing::Containing;

namespace {

std::string tick_labels(const Scale& scale) {
  std::vector<std::string> labels;
  for (const Scale::Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return scale.title() + ": " + join(labels, "|");
}

double even_width(const std::string& text) { return 6.0 * static_cast<double>(text.size()); }

Chart random_chart(std::mt19937& random) {
  const auto one_in = [&](unsigned n) { return random() % n == 0; };
  const auto name = [&] {
    return std::string(1 + random() % 20, 'n') + (one_in(5) ? " and many more words than fit" : "");
  };
  const std::vector<std::string> units{"s", "B/s", ""};
  Chart chart{one_in(2) ? Chart::Kind::bars : Chart::Kind::lines,
              "",
              {name(), "", one_in(2)},
              {name(), units[random() % 3], one_in(2)}};
  const double size = std::pow(10.0, static_cast<double>(random() % 20) - 9);
  const unsigned decades = random() % 7;
  const unsigned points = random() % 50;
  const bool doubles = one_in(2) && chart.kind == Chart::Kind::lines;
  chart.categories.resize(points, name());
  chart.series.resize(random() % 9, {name()});
  for (Series& series : chart.series) {
    for (unsigned i = 0; i < points; ++i) {
      const double y =
          one_in(200) ? NAN : size * std::pow(10.0, decades * (random() % 100) / 100.0);
      series.points.push_back({doubles ? std::exp2(i) : i, y, 0.9 * y, 1.2 * y});
    }
  }
  chart.levels.resize(random() % 3, {name(), 3 * size});
  return chart;
}

bool can_read_pdfs() {
  const bool is_built = std::filesystem::exists(
      std::filesystem::path(testing::executable()).parent_path() / "../lib/gpuhost/pdf.so");
  const bool can = is_built && !find_program("pdftotext").empty() &&
                   Workspace()
                           .report(sweep({timed("a", 1)}), {"--report", "r.pdf"})
                           .err.find("cannot write a PDF") == std::string::npos;
  if (!can) testing::skip("needs Cairo, Pango, a font and pdftotext");
  return can;
}

// Each page ends with a form feed.
std::string text_of_pdf(const std::string& path) {
  return run_program({{"pdftotext", "-layout", path, "-"}}).out;
}

}  // namespace

TEST_CASE("axes have round ticks in the unit that reads best") {
  using Fit = Scale::Fit;
  CHECK(tick_labels(Scale({"time", "s"}, {6.7e-6, 37e-6}, Fit::from_zero, 6)) ==
        "time (us): 0|10|20|30|40");
  CHECK(tick_labels(Scale({"rate", "B/s"}, {2.9e12}, Fit::from_zero, 4)) ==
        "rate (GB/s): 0|1,000|2,000|3,000");
  CHECK(tick_labels(Scale({"time", "s", true}, {2e-5, 3e-2}, Fit::from_zero, 6)) ==
        "time (log scale): 10 us|100 us|1 ms|10 ms|100 ms");
  CHECK(tick_labels(Scale({"block", "", true}, {32, 64, 128}, Fit::to_data, 8)) ==
        "block (log scale): 32|64|128");
  CHECK(tick_labels(Scale({"n", "", true}, {0x1p20, 0x1p24}, Fit::to_data, 8)) ==
        "n (log scale): 2^20|2^24");
  CHECK(Scale({"n", "", true}, {254, 256}, Fit::to_data, 8).position(256) == 1);
  CHECK(!Scale({"n", "", true}, {0, 5}, Fit::to_data, 8).is_logarithmic());
}

TEST_CASE("in random charts nothing is cut off and no labels overlap") {
  std::mt19937 random(11);
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    const Drawing drawing =
        draw_chart(random_chart(random), {trial % 2 == 0 ? 300.0 : 600.0, 130, 10, even_width});
    const auto is_inside = [&](Spot spot) {
      return spot.x > -0.5 && spot.x < drawing.width + 0.5 && spot.y > -0.5 &&
             spot.y < drawing.height + 0.5;
    };
    std::size_t strays = 0;
    for (const Shape& shape : drawing.shapes) {
      for (const Spot corner : shape.corners) strays += is_inside(corner) ? 0 : 1;
    }
    CHECK(strays == 0);
    std::vector<std::pair<Spot, Spot>> boxes;
    std::string misplaced;
    for (const Label& label : drawing.labels) {
      const double left = label.at.x - even_width(label.text) * static_cast<int>(label.anchor) / 2;
      const Spot from{left, label.at.y - 8};
      const Spot to{left + even_width(label.text), label.at.y + 2};
      if (!is_inside(from) || !is_inside(to)) misplaced += label.text + " is cut off. ";
      for (const auto& [a, b] : boxes) {
        const bool overlaps = from.x < b.x && a.x < to.x && from.y < b.y && a.y < to.y;
        if (overlaps) misplaced += label.text + " overlaps another. ";
      }
      boxes.emplace_back(from, to);
    }
    CHECK(misplaced == std::string());
  }
}

TEST_CASE("notes are read as paragraphs and lists and code under their headings") {
  const std::vector<Section> sections = parse_notes(
      "First\nwords.\n\n## Why ##\n- one\n  more\n- two\n\n```\n# kept\n  x;\n```\n#include <a>\n\n"
      "7. seventh\n\nMine\n----\n1) a\n2) b\n\nspeed-up:\n\nFast.",
      {"Speed-up"});
  REQUIRE(sections.size() == 4);
  CHECK(std::get<Paragraph>(sections[0].blocks.at(0)).text == "First words.");
  CHECK(sections[1].heading == "Why");
  CHECK(std::get<List>(sections[1].blocks.at(0)).items ==
        std::vector<std::string>{"one more", "two"});
  CHECK(std::get<Paragraph>(sections[1].blocks.at(1)).text == "# kept\n  x;");
  CHECK(std::get<Paragraph>(sections[1].blocks.at(2)).text == "#include <a>");
  CHECK(std::get<Paragraph>(sections[1].blocks.at(3)).text == "7. seventh");
  CHECK(sections[2].heading == "Mine");
  CHECK(std::get<List>(sections[2].blocks.at(0)).numbered);
  CHECK(sections[3].heading == "Speed-up");
}

TEST_CASE("a section of the notes replaces the generated one of its heading") {
  const Workspace space;
  const Results results = sweep({timed("a", 1e-6), timed("b", 2e-6)});
  space.folder.write("notes.txt", "\xef\xbb\xbf# OVERVIEW\r\nMy words.\r\n# Extra\r\nMore.\r\n");
  const std::string text = space.report(results, {"--report", "-", "--notes", "notes.txt"}).out;
  CHECK(text == Containing("## Overview\n\nMy words.\n\n## Extra\n\nMore.\n"));
  CHECK(occurrences(text, "is the fastest") == 0);

  space.folder.write("notes.txt", "# Overveiw\nMy words.");
  const testing::Outcome mistyped =
      space.report(results, {"--report", "-", "--notes", "notes.txt"});
  CHECK(mistyped.out == Containing("is the fastest"));
  CHECK(mistyped.err == Containing("did you mean 'Overview'?"));

  space.folder.write("notes.rtf", "{\\rtf1 words}");
  CHECK(space.report(results, {"--report", "-", "--notes", "notes.rtf"}).status == 2);
}

TEST_CASE("code in the notes stays code, also after a list and with a fence in it") {
  const Workspace space;
  space.folder.write("notes.md", "- one\n\n```\na*b <i> ```\n```\n");
  const std::string text =
      space.report(sweep({timed("a", 1e-6)}), {"--report", "-", "--notes", "notes.md"}).out;
  CHECK(text == Containing("- one\n\n````\na*b <i> ```\n````\n"));
}

TEST_CASE("a caveat cannot send control characters to the terminal") {
  Results results = sweep({timed("a", 1e-6)});
  results.run.device.estimated_for = "X\x1b[31m";
  results.cases[0].estimated = results.cases[0].emulated = true;
  const std::string text = Workspace().report(results).out;
  CHECK(text == Containing("[31m"));
  CHECK(text != Containing("\x1b"));
}

TEST_CASE("the user's text stays text in HTML and Markdown") {
  const Workspace space;
  const std::string nasty = "<script>x</script> *a* [b](c) | \"d\" &amp;";
  space.folder.write("notes.txt", nasty);
  Results results = sweep({timed(nasty, 1e-6), timed("b", 2e-6)});
  REQUIRE(space
              .report(results, {"--report", "r.html", "--report", "r.md", "--title", nasty,
                                "--author", nasty, "--notes", "notes.txt"})
              .status == 0);
  const std::string html = space.read("r.html");
  CHECK(occurrences(html, "<script") == 0);
  CHECK(html ==
        Containing("<h1>&lt;script&gt;x&lt;/script&gt; *a* [b](c) | &quot;d&quot; &amp;amp;</h1>"));
  const std::string markdown = space.read("r.md");
  CHECK(occurrences(markdown, "<script") + occurrences(markdown, " *a*") +
            occurrences(markdown, " [b]") ==
        0);
  CHECK(markdown.starts_with(
      "# &lt;script&gt;x&lt;/script&gt; \\*a\\* \\[b\\](c) \\| \"d\" &amp;amp;\n"));
}

TEST_CASE("HTML loads nothing and lists every case and says how it was measured") {
  std::vector<CaseResult> cases;
  for (int n = 1; n <= 300; ++n) cases.push_back(timed("only", n * 1e-6, {{"n", n}}));
  cases[0].emulated = true;
  const Workspace space;
  space.report(sweep(cases), {"--report", "r.HTML"});
  const std::string html = space.read("r.HTML");
  for (const char* outside : {"src=", "href=", "url(", "@import"}) {
    CHECK(occurrences(html, outside) == 0);
  }
  for (const char* fact : {"Test GPU", "CUDA 13.1", "CUDA 12.9", "gpuhost --plugin demo", "4242",
                           "median of event times"}) {
    CHECK(html == Containing(fact));
  }
  CHECK(occurrences(html, "<td>only</td>") == 300);
  CHECK(html.find("no claim about a GPU") < html.find("<section"));
  CHECK(html == Containing("<svg"));
}

TEST_CASE("the PDF of the adder's assignment is one page on either paper") {
  if (!can_read_pdfs()) return;
  const Workspace space;
  REQUIRE(space
              .run({"--plugin", "cla", "--backend", "cpu", "--bits", "40000", "--cuda-block",
                    "32:512:x2", "--report", "letter.pdf", "--json", "r.json"})
              .status == 0);
  REQUIRE(space.run({"report", "r.json", "--report", "a4.pdf", "--paper", "a4"}).status == 0);
  const std::string on_a_gpu = testing::source_folder() + "/tests/reports/format-1.json";
  REQUIRE(space.run({"report", on_a_gpu, "--plugin", "cla", "--report", "gpu.pdf"}).status == 0);
  for (const char* name : {"letter.pdf", "a4.pdf", "gpu.pdf"}) {
    const std::string text = text_of_pdf(space.folder / name);
    CHECK(occurrences(text, "\f") == 1);
    CHECK(text == Containing("serial-ripple"));
    CHECK(text == Containing("Seed:"));
    CHECK(occurrences(space.read(name), "/Subtype /Image") == 0);
  }
  CHECK(run_program({{"pdfinfo", space.folder / "a4.pdf"}}).out == Containing("(A4)"));
  CHECK(run_program({{"pdfinfo", space.folder / "letter.pdf"}}).out == Containing("(letter)"));
}

TEST_CASE("notes that overflow the page go on with a warning and lose no word") {
  if (!can_read_pdfs()) return;
  const Workspace space;
  const Results results = sweep({timed("a", 1e-6), timed("b", 2e-6)});
  std::string notes;
  for (int i = 0; i < 1500; ++i) notes += "word" + std::to_string(i) + "; ";
  space.folder.write("long.txt", notes);
  space.folder.write("short.txt", "A few words.");
  CHECK(space.report(results, {"--report", "r.pdf", "--notes", "short.txt"}).err.empty());
  CHECK(space.report(results, {"--report", "r.pdf", "--notes", "long.txt"}).err ==
        Containing("the notes overflow"));
  const std::string text = text_of_pdf(space.folder / "r.pdf");
  CHECK(occurrences(text, "\f") > 1);
  for (int i = 0; i < 1500; ++i) REQUIRE(occurrences(text, "word" + std::to_string(i) + ";") == 1);
}

TEST_CASE("names in other scripts and with markup can be read back from the PDF") {
  if (!can_read_pdfs()) return;
  const Workspace space;
  const std::string author = "\u0418\u043c\u044f \u038c\u03bd\u03bf\u03bc\u03b1";
  const std::string title = "<b>office</b> :) \\ &amp;";
  space.report(sweep({timed("a", 1e-6)}),
               {"--report", "r.pdf", "--author", author, "--title", title});
  const std::string text = text_of_pdf(space.folder / "r.pdf");
  CHECK(text == Containing(author));
  CHECK(text == Containing(title));
  CHECK(run_program({{"pdfinfo", space.folder / "r.pdf"}}).out == Containing(title));
}

TEST_CASE("without the PDF module the way to render elsewhere is given before any work") {
  const TemporaryFolder tree;
  std::filesystem::create_directory(tree / "bin");
  std::filesystem::copy_file(testing::executable(), tree / "bin/gpuhost");
  std::filesystem::create_directories(tree / "lib/gpuhost");
  std::filesystem::create_directory_symlink(
      std::filesystem::path(testing::executable()).parent_path() / "../lib/gpuhost/modules",
      tree / "lib/gpuhost/modules");
  const Finished finished = run_program(
      {{tree / "bin/gpuhost", "report", "absent.json", "--report", "r.pdf"}, tree.path()});
  CHECK(finished.status == 3);
  CHECK(finished.err == Containing("gpuhost report results.json --report r.pdf"));
}
