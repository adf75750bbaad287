// A report in no format yet. All of its text is plain: renderers escape it, and know no markup.
#pragma once

#include <deque>
#include <string>
#include <variant>
#include <vector>

namespace gpuhost {

struct Paragraph {
  std::string text;
  bool is_code = false;    // to be copied: it keeps its lines, in a fixed-width font
  bool is_answer = false;  // see Section::answer
};

struct List {
  std::vector<std::string> items;
  bool numbered = false;
  bool is_answer = false;
};

// Columns of figures are aligned to the right.
struct Table {
  std::string caption;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

struct Axis {
  std::string label;
  std::string unit;  // "s", "B/s" and "FLOP/s" get prefixes, as in "us" and "GB/s"
  bool logarithmic = false;
};

struct Point {
  double x = 0;  // in a bar chart, an index into the categories
  double y = 0;
  double low = 0;  // y's interval; both 0 for none
  double high = 0;
};

struct Series {
  std::string name;
  std::vector<Point> points;
};

// A line across a chart at one value of y, such as the device's peak.
struct Level {
  std::string name;
  double y = 0;
};

struct Chart {
  enum class Kind { lines, bars };

  Kind kind = Kind::lines;
  std::string title;
  Axis x;
  Axis y;
  std::vector<std::string> categories;  // of a bar chart
  std::vector<Series> series;
  std::vector<Level> levels;
};

struct Section {
  using Block = std::variant<Paragraph, List, Table, Chart>;
  enum class Rank {
    main,
    footnote,  // in small print at the end
    detail     // left out of the PDF, and out of the terminal unless --verbose
  };

  std::string heading;
  Rank rank = Rank::main;
  std::vector<Block> blocks;

  Section& add(Block block);
  Section& paragraph(std::string text);

  // These add an answer to one of the assignment's "why" questions, which --no-answers leaves for
  // the learner to write. Keep the measurements that it rests on in other blocks.
  Section& answer(std::string text);
  Section& answer(List list);
};

struct Document {
  std::string title;
  std::deque<Section> sections;
};

}  // namespace gpuhost
