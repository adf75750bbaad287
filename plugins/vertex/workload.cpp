#include "workload.hpp"

namespace vertex {
namespace {

// Coordinates have 16 significant bits and matrix entries 7, so each sum of two products fits the
// 24 bits of a float. Every order of arithmetic, fused or not, then gives the same bits, and the
// outputs can be compared on the device with no tolerance. Odd numerators keep products from zero.
float coordinate(std::uint64_t bits) {
  return static_cast<float>(2 * static_cast<int>(bits & 0xFFFF) - 0xFFFF) * 0x1p-16F;
}

// The four magnitudes come from separate ranges, so a kernel that mixes up two entries is caught.
Matrix random_matrix(gpuhost::Random random) {
  const auto entry = [&](int range) {
    return static_cast<float>(32 * range + 2 * random.below(16) + 1) * 0x1p-7F;
  };
  return {entry(3), -entry(0), entry(1), entry(2)};
}

Vertex reference_transform(const Matrix& m, Vertex v) {
  const double x = v.x;
  const double y = v.y;
  return {static_cast<float>(m.xx * x + m.xy * y), static_cast<float>(m.yx * x + m.yy * y)};
}

}  // namespace

std::size_t vertex_count(const gpuhost::Parameters& parameters) {
  return static_cast<std::size_t>(parameters.number("mib") * 0x1p20 / sizeof(Vertex));
}

Workload make_workload(const gpuhost::Problem& problem) {
  const std::size_t count = vertex_count(problem);
  Workload workload{.matrix = random_matrix(problem.random("matrix"))};
  workload.vertices.reserve(count);
  workload.expected.reserve(count);
  gpuhost::Random random = problem.random("vertices");
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random.next();
    const Vertex v{coordinate(bits), coordinate(bits >> 32)};
    workload.vertices.push_back(v);
    workload.expected.push_back(reference_transform(workload.matrix, v));
  }
  return workload;
}

}  // namespace vertex
