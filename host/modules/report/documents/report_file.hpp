// A report's file, in the format that its extension names.
#pragma once

#include "host/modules/report/documents/pdf.hpp"

namespace gpuhost {

// Throws an InputError for an unknown extension, and a MachineError for a PDF that this machine
// cannot write.
void require_report_format(const std::string& path);

bool is_pdf(const std::string& path);

// `paper` is "letter" or "a4". Throws MachineError.
Pdf render_pdf(const Article& article, const std::string& path, const std::string& paper);

// Of any format.
std::string render_report(const Article& article, const std::string& path,
                          const std::string& paper);

}  // namespace gpuhost
