// Moves matrices between the host's floats and the device's type, and hands them to the verdict.
#include "matrices.hpp"

#include <gpuhost/parallel.hpp>

#include <algorithm>
#include <vector>

#ifndef GPUHOST_CPU
#include <cuda_bf16.h>
#endif

namespace matmul {
namespace {

// A copy in another type, which may be transposed. It goes down strips of 32 columns, so that the
// lines of both matrices stay in the cache.
template <class To, class From>
std::vector<To> converted(const std::vector<From>& from, std::size_t columns,
                          bool transpose = false) {
  const std::size_t rows = from.size() / columns;
  const std::size_t strip = transpose ? 32 : columns;
  std::vector<To> to(from.size());
  gpuhost::parallel_for(rows, [&](std::size_t first, std::size_t end) {
    for (std::size_t left = 0; left < columns; left += strip) {
      for (std::size_t row = first; row < end; ++row) {
        for (std::size_t j = left; j < std::min(left + strip, columns); ++j) {
          to[transpose ? j * rows + row : row * columns + j] = from[row * columns + j];
        }
      }
    }
  });
  return to;
}

}  // namespace

// The back end `cpu` has no bf16, and skips every variant that would need it.
template <class Use>
void Matrices::with_buffers(const Use& use) const {
#ifndef GPUHOST_CPU
  if (is_bf16_) return use(std::get<1>(buffers_));
#endif
  use(std::get<0>(buffers_));
}

Matrices::Matrices(gpuhost::Device& device, const Factors& f)
    : m_(f.m), n_(f.n), k_(f.k), is_bf16_(f.is_bf16) {
#ifndef GPUHOST_CPU
  if (f.is_bf16) {
    std::get<1>(buffers_) = {device.input("a", converted<__nv_bfloat16>(f.a, k_), {m_, k_}),
                             device.input("b", converted<__nv_bfloat16>(f.b, n_, true), {n_, k_}),
                             device.output<__nv_bfloat16>("c", {m_, n_})};
    return;
  }
#endif
  std::get<0>(buffers_) = {device.input("a", f.a, {m_, k_}), device.input("b", f.b, {k_, n_}),
                           device.output<float>("c", {m_, n_})};
}

// Comparing c with a corrected copy of itself lets the host name the wrong elements' pattern.
void Matrices::verify(gpuhost::Verdict& verdict, const Reference& reference,
                      gpuhost::ResultFile& result) const {
  with_buffers([&](const auto& buffers) {
    std::vector<float> corrected = converted<float>(buffers.c.read(), n_);
    reference.correct(corrected);
    if (verdict.expect_close(buffers.c, corrected, {})) result.keep(buffers.c, {{m_, n_}});
  });
}

void Matrices::cross_check(gpuhost::Trial& trial, const ExactProduct& exact) const {
  with_buffers([&](const auto& buffers) {
    using Element = std::remove_pointer_t<decltype(buffers.c.data())>;
    buffers.a.write(converted<Element>(exact.factors.a, k_));
    buffers.b.write(converted<Element>(exact.factors.b, n_, is_bf16_));
    trial.run("whole numbers");
    trial.expect_close(buffers.c, exact.c, {});
  });
}

}  // namespace matmul
