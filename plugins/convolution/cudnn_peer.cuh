// The peer: cuDNN's forward convolution of one image with one channel, in true float.
#pragma once

#include <gpuhost/cudnn.hpp>
#include <gpuhost/device.hpp>
#include <gpuhost/error.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include "reference.hpp"

namespace convolution {

struct Peer {
  int algorithm = 0;        // a cudnnConvolutionFwdAlgo_t
  bool nhwc = false;        // the layout that cuDNN is told of
  bool transforms = false;  // it works by FFT or by Winograd's method, and so rounds differently
  std::function<void(const float* in, const float* filter, float* out)> run;
};

// Has cuDNN time all its algorithms on this shape, and takes the fastest. With one channel, NCHW
// and NHWC are the same bytes, but cuDNN has other kernels for each, so both are tried.
inline Peer prepare_cudnn([[maybe_unused]] gpuhost::Device& device,
                          [[maybe_unused]] const Inputs& inputs) {
#if GPUHOST_HAS_CUDNN
  const auto convolution = GPUHOST_CUDNN_DESCRIPTOR(Convolution);
  GPUHOST_CUDNN_PLAIN(cudnnSetConvolution2dDescriptor, convolution.get(), inputs.radius,
                      inputs.radius, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
  // By default cuDNN may round the inputs to TF32, which keeps 11 of a float's 24 bits.
  GPUHOST_CUDNN_PLAIN(cudnnSetConvolutionMathType, convolution.get(), CUDNN_FMA_MATH);

  const auto image = GPUHOST_CUDNN_DESCRIPTOR(Tensor);
  const auto weights = GPUHOST_CUDNN_DESCRIPTOR(Filter);
  const auto describe = [&](cudnnTensorFormat_t layout) {
    GPUHOST_CUDNN_PLAIN(cudnnSetTensor4dDescriptor, image.get(), layout, CUDNN_DATA_FLOAT, 1, 1,
                        inputs.shape.rows, inputs.shape.columns);
    GPUHOST_CUDNN_PLAIN(cudnnSetFilter4dDescriptor, weights.get(), CUDNN_DATA_FLOAT, layout, 1, 1,
                        inputs.side(), inputs.side());
  };
  const auto fastest_in = [&](cudnnTensorFormat_t layout) {
    describe(layout);
    cudnnConvolutionFwdAlgoPerf_t by_time[CUDNN_CONVOLUTION_FWD_ALGO_COUNT] = {};
    int found = 0;
    GPUHOST_CUDNN(cudnnFindConvolutionForwardAlgorithm, image.get(), weights.get(),
                  convolution.get(), image.get(), CUDNN_CONVOLUTION_FWD_ALGO_COUNT, &found,
                  by_time);
    const auto* const usable = std::find_if(by_time, by_time + found, [&](const auto& one) {
      // This one loses about half of a float's digits on a 5 x 5 filter, so it would not verify.
      const bool is_rough =
          one.algo == CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED && inputs.radius == 2;
      return one.status == CUDNN_STATUS_SUCCESS && !is_rough;
    });
    return usable != by_time + found ? *usable : cudnnConvolutionFwdAlgoPerf_t{.time = INFINITY};
  };
  const auto for_nchw = fastest_in(CUDNN_TENSOR_NCHW);
  const auto for_nhwc = fastest_in(CUDNN_TENSOR_NHWC);
  const bool nhwc = for_nhwc.time < for_nchw.time;
  const auto best = nhwc ? for_nhwc : for_nchw;
  if (std::isinf(best.time)) {
    throw gpuhost::MachineError("cuDNN has no algorithm for this image; leave the variant out");
  }
  describe(nhwc ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW);

  const auto workspace =
      device.scratch<unsigned char>("cuDNN's workspace", std::max<std::size_t>(best.memory, 1));
  return {best.algo, nhwc, best.algo >= CUDNN_CONVOLUTION_FWD_ALGO_FFT,
          [=](const float* in, const float* filter, float* out) {
            const float alpha = 1, beta = 0;
            GPUHOST_CUDNN(cudnnConvolutionForward, &alpha, image.get(), in, weights.get(), filter,
                          convolution.get(), best.algo, workspace.data(), workspace.size(), &beta,
                          image.get(), out);
          }};
#else
  throw gpuhost::MachineError(gpuhost::why_no_cudnn());
#endif
}

}  // namespace convolution
