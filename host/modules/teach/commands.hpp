#pragma once

#include "host/model/command.hpp"

namespace gpuhost {

int run_new(const Arguments& arguments);
int run_grade(const Arguments& arguments);
int run_autograder(const Arguments& arguments);

}  // namespace gpuhost
