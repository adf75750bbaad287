// Users' vectors. The extension decides how a file is read, and every fault is an InputError.
#pragma once

#include <string>
#include <vector>

namespace dot {

struct VectorPair {
  std::vector<float> a;
  std::vector<float> b;              // as long as a, and not empty
  std::vector<std::string> remarks;  // on how they were read, where the user might doubt it
};

VectorPair read_vector_pair(const std::string& path_a, const std::string& path_b);

}  // namespace dot
