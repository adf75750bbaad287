#include "host/cli/output_options.hpp"

namespace gpuhost {

void add_output_options(OptionSet& options) {
  options.add("Output (- is standard output)",
              {{"json", "FILE", "write the results, to keep, merge or compare"},
               {"csv", "FILE", "write a row for each case"},
               {"junit", "FILE", "write a test for each case, for CI"},
               {"report", "FILE", "write a report: .pdf, .html or .md; may be repeated", true},
               {"title", "TEXT", "the report's title"},
               {"author", "TEXT", "the report's author"},
               {"notes", "FILE", "your own text; a '# Heading' replaces the section of that name"},
               {"no-answers", "", "leave the report's \"why\" questions for the learner to answer"},
               {"paper", "SIZE", "letter (the default) or a4"}});
}

}  // namespace gpuhost
