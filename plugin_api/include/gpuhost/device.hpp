#pragma once

#include <gpuhost/buffer.hpp>
#include <gpuhost/launch.hpp>
#include <gpuhost/matrix_shape.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace gpuhost {

// Hands out buffers. A buffer's role tells the host what to do with it around each run.
//
//   role       before a run    afterwards                     bytes counted
//   input      -               must be unchanged              once
//   output     poisoned        `verify` must look at it       once
//   in_out     restored        `verify` must look at it       twice
//   zeroed     set to zero     -                              once
//   scratch    poisoned        -                              no
//   reference  -               must be unchanged              no
//
// Host data is copied at once, so a temporary will do.
//
// A matrix may be given its shape, as in output<float>("c", {rows, columns}). Messages then name
// its elements by row and column.
class Device {
 public:
  virtual const DeviceInfo& info() const = 0;
  virtual const std::string& variant() const = 0;
  virtual bool checking() const = 0;  // whether --check watches the kernels

  // For a buffer that depends on a launch parameter. Once this is called, `allocate` runs again for
  // each case; otherwise a variant's buffers serve all its cases.
  virtual const Launch& launch() = 0;

  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> input(std::string name, const C& values) {
    return filled(std::move(name), detail::Role::input, values);
  }
  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> input(std::string name, const C& values, MatrixShape shape) {
    return filled(std::move(name), detail::Role::input, values, shape);
  }

  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> in_out(std::string name, const C& values) {
    return filled(std::move(name), detail::Role::in_out, values);
  }
  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> in_out(std::string name, const C& values, MatrixShape shape) {
    return filled(std::move(name), detail::Role::in_out, values, shape);
  }

  // An expected result. Verdict compares with it on the device, which saves large copies.
  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> reference(std::string name, const C& values) {
    return filled(std::move(name), detail::Role::reference, values);
  }
  template <detail::Contiguous C>
  Buffer<detail::ElementOf<C>> reference(std::string name, const C& values, MatrixShape shape) {
    return filled(std::move(name), detail::Role::reference, values, shape);
  }

  template <class T>
  Buffer<T> output(std::string name, std::size_t count) {
    return make<T>(std::move(name), detail::Role::output, count);
  }
  template <class T>
  Buffer<T> output(std::string name, MatrixShape shape) {
    return make<T>(std::move(name), detail::Role::output, shape.count(), shape);
  }

  template <class T>
  Buffer<T> zeroed(std::string name, std::size_t count) {
    return make<T>(std::move(name), detail::Role::zeroed, count);
  }
  template <class T>
  Buffer<T> zeroed(std::string name, MatrixShape shape) {
    return make<T>(std::move(name), detail::Role::zeroed, shape.count(), shape);
  }

  template <class T>
  Buffer<T> scratch(std::string name, std::size_t count) {
    return make<T>(std::move(name), detail::Role::scratch, count);
  }
  template <class T>
  Buffer<T> scratch(std::string name, MatrixShape shape) {
    return make<T>(std::move(name), detail::Role::scratch, shape.count(), shape);
  }

  // The bytes that one run moves, where the count from the roles would mislead.
  virtual void count_bytes(std::size_t bytes) = 0;

  // The floating-point operations of one run; a multiply-add is two. Name the arithmetic that this
  // variant does them in, and the rate is also given as a part of its peak, where that is known.
  virtual void count_flops(std::uint64_t flops,
                           Arithmetic arithmetic = Arithmetic::unspecified) = 0;

 protected:
  ~Device() = default;
  virtual std::shared_ptr<detail::Storage> allocate(detail::BufferShape shape,
                                                    const void* contents) = 0;

 private:
  template <class T>
  Buffer<T> make(std::string name, detail::Role role, std::size_t count,
                 std::optional<MatrixShape> shape = {}, const T* contents = nullptr) {
    return Buffer<T>(
        allocate({std::move(name), role, detail::element_type<T>(), count, shape}, contents));
  }

  template <class C>
  Buffer<detail::ElementOf<C>> filled(std::string name, detail::Role role, const C& values,
                                      std::optional<MatrixShape> shape = {}) {
    return make<detail::ElementOf<C>>(std::move(name), role, values.size(), shape, values.data());
  }
};

}  // namespace gpuhost
