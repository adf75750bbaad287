#pragma once

#include "host/modules/report/documents/article.hpp"
#include "host/modules/teach/marks/grade.hpp"

namespace gpuhost {

// The class at a glance, for the teacher: the spread of the marks, and the commonest failures.
Article class_report(const Gradebook& book);

}  // namespace gpuhost
