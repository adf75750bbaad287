// All that a report says, in order and in no format yet: the plugin's document, the user's own text
// and what the host adds.
#pragma once

#include "host/model/settings.hpp"
#include "host/modules/report/explanation/explanation.hpp"

namespace gpuhost {

struct Article {
  struct Fact {
    std::string name;
    std::string value;
  };

  std::string title;
  std::string author;
  std::string byline;
  std::vector<std::string> caveats;
  std::vector<Section> sections;  // the main ones, then the details, then the footnotes
  Explanation explanation;        // it follows the main ones
  Table cases;                    // with the tally as its caption
  std::vector<Fact> facts;        // the device, the command, the method

  std::string cases_heading = "Cases";
  static constexpr const char* facts_heading = "How this was measured";
};

Article compose_article(const Results& results, const ReportSettings& settings, Extent extent);

// Warnings on headings in the notes that nearly, but not quite, name a generated section.
std::vector<std::string> near_miss_headings(const Document& document, const std::string& notes);

}  // namespace gpuhost
