// The inputs, and the result that the kernels must reproduce.
#pragma once

#include <gpuhost/problem.hpp>

#include "vertex.hpp"

namespace vertex {

struct Workload {
  Matrix matrix{};
  std::vector<Vertex> vertices;
  std::vector<Vertex> expected;
};

// The whole vertices that fit in the parameter "mib".
std::size_t vertex_count(const gpuhost::Parameters& parameters);

Workload make_workload(const gpuhost::Problem& problem);

}  // namespace vertex
