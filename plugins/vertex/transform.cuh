#pragma once

#include "vertex.hpp"

namespace vertex {

__device__ inline Vertex transform(const Matrix& m, Vertex v) {
  return {m.xx * v.x + m.xy * v.y, m.yx * v.x + m.yy * v.y};
}

}  // namespace vertex
