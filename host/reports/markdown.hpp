#pragma once

#include "host/reports/article.hpp"

namespace gpuhost {

// GitHub's dialect, in one file: a chart becomes the table of its figures.
std::string markdown_text(const Article& article);

}  // namespace gpuhost
