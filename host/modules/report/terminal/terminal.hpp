#pragma once

#include "host/modules/report/content/remarks.hpp"
#include "host/modules/report/terminal/terminal_style.hpp"

#include <gpuhost/support/results_file.hpp>

namespace gpuhost {

// The terminal shows everything only under --verbose.
Extent extent_for(const TerminalStyle& style);

// The table of cases, the remarks on them, the plugin's findings and the verdict.
std::string terminal_text(const Results& results, const TerminalStyle& style);

std::string failures_text(const Results& results, const TerminalStyle& style);

}  // namespace gpuhost
