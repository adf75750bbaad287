// The peer: cuDNN's softmax. Its faster algorithm does not subtract the maximum, and so overflows
// on large logits; this is the accurate one.
#pragma once

#include <gpuhost/cudnn.hpp>
#include <gpuhost/matrix_shape.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <functional>

namespace softmax {

// cuDNN sees a row as an image of one pixel with many channels, so its two modes give the same
// result. They run different kernels, though, and each is the faster one at some lengths.
using PeerLaunch = std::function<void(const float* x, float* y, bool by_channel)>;

// A tensor has fewer than 2^31 elements, so a larger matrix goes in several batches of rows.
inline PeerLaunch prepare_cudnn([[maybe_unused]] gpuhost::MatrixShape shape) {
#if GPUHOST_HAS_CUDNN
  const std::size_t batch = std::min(shape.rows, INT_MAX / shape.columns);
  const auto whole = gpuhost::cudnn_tensor(batch, shape.columns, 1, 1);
  const auto last = gpuhost::cudnn_tensor((shape.rows - 1) % batch + 1, shape.columns, 1, 1);
  return [=](const float* x, float* y, bool by_channel) {
    const float one = 1;
    const float zero = 0;
    for (std::size_t row = 0; row < shape.rows; row += batch) {
      const cudnnTensorDescriptor_t tensor = row + batch < shape.rows ? whole.get() : last.get();
      GPUHOST_CUDNN(cudnnSoftmaxForward, CUDNN_SOFTMAX_ACCURATE,
                    by_channel ? CUDNN_SOFTMAX_MODE_CHANNEL : CUDNN_SOFTMAX_MODE_INSTANCE, &one,
                    tensor, x + row * shape.columns, &zero, tensor, y + row * shape.columns);
    }
  };
#else
  return {};
#endif
}

}  // namespace softmax
