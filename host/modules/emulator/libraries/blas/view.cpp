#include "host/modules/emulator/libraries/blas/view.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "host/modules/emulator/libraries/blas/status.hpp"
#include "host/modules/emulator/libraries/device_work.hpp"
#include "host/modules/emulator/runtime/narrow_floats.hpp"
#include "host/modules/emulator/runtime/stand_ins.hpp"

namespace gpuhost::emulator::libraries {
namespace {

template <class T>
T load(std::uintptr_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

template <class T>
void store(std::uintptr_t address, T value) {
  std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
}

// A step of the program's may be so large that this would overflow.
std::uintptr_t bytes_for(Index count, Index step, Index element_bytes) {
  return static_cast<std::uintptr_t>(count) * step * element_bytes;
}

}  // namespace

std::size_t size_of(DataType type) {
  switch (type) {
    case DataType::i8:
      return 1;
    case DataType::f16:
    case DataType::bf16:
      return 2;
    case DataType::f32:
    case DataType::i32:
      return 4;
    case DataType::f64:
    case DataType::i64:
    case DataType::complex32:
      return 8;
    case DataType::complex64:
      return 16;
  }
  refuse_for_lack("the cudaDataType " + std::to_string(static_cast<int>(type)));
}

View View::vector(const void* data, DataType type, Index count, Index step) {
  View view{reinterpret_cast<std::uintptr_t>(data),
            type,
            static_cast<Index>(size_of(type)),
            std::max<Index>(count, 0),
            1,
            step};
  if (step < 0 && count > 0) view.address -= bytes_for(count - 1, step, view.element_bytes);
  return view;
}

View View::matrix(const void* data, DataType type, Index rows, Index columns, Index leading,
                  const char* leading_name, Operation operation) {
  if (operation != Operation::none) std::swap(rows, columns);
  View view = vector(data, type, rows, 1);
  view.columns = columns;
  view.column_step = leading;
  view = view.after(operation);
  require_at_least(leading_name, leading, std::max<Index>(rows, 1));
  return view;
}

View View::after(Operation operation) const {
  if (operation == Operation::none) return *this;
  if (operation != Operation::transpose && operation != Operation::conjugate_transpose) {
    refuse(BlasStatus::invalid_value, "an operation is none of CUBLAS_OP_N, _T and _C");
  }
  View view = *this;
  std::swap(view.rows, view.columns);
  std::swap(view.row_step, view.column_step);
  view.is_conjugated = is_conjugated != (operation == Operation::conjugate_transpose);
  return view;
}

View View::moved_by(Index elements) const {
  View view = *this;
  view.address += bytes_for(1, elements, element_bytes);
  return view;
}

View View::readable() const {
  if (rows == 0 || columns == 0) return *this;
  // In floating point, where absurd sizes cannot wrap around to small ones.
  const double down = static_cast<double>(rows - 1) * row_step * element_bytes;
  const double across = static_cast<double>(columns - 1) * column_step * element_bytes;
  const auto whole = [](double bytes) { return static_cast<std::size_t>(std::min(bytes, 0x1p60)); };
  const std::size_t before = whole(-std::min(down, 0.0) - std::min(across, 0.0));
  const std::size_t bytes = whole(std::abs(down) + std::abs(across)) + element_bytes;

  View view = *this;
  const void* const lowest = reach(reinterpret_cast<const void*>(address - before), bytes);
  view.address = reinterpret_cast<std::uintptr_t>(lowest) + before;
  return view;
}

View View::writable() const {
  const View reached = readable();
  if (!is_checking()) return reached;
  const View view = column_step == 1 && row_step != 1 ? after(Operation::transpose) : *this;
  const Index run = view.row_step == 1 ? view.rows : 1;
  for (Index column = 0; column < view.columns; ++column) {
    for (Index row = 0; row < view.rows; row += run) {
      note_written(reinterpret_cast<void*>(view.address_of(row, column)), run * element_bytes);
    }
  }
  return reached;
}

Number View::get(Index row, Index column) const {
  const std::uintptr_t at = address_of(row, column);
  const auto oriented = [&](Number value) { return is_conjugated ? std::conj(value) : value; };
  switch (type) {
    case DataType::f32:
      return load<float>(at);
    case DataType::f64:
      return load<double>(at);
    case DataType::f16:
      return from_half(load<std::uint16_t>(at));
    case DataType::bf16:
      return from_bfloat(load<std::uint16_t>(at));
    case DataType::i8:
      return load<std::int8_t>(at);
    case DataType::i32:
      return load<std::int32_t>(at);
    case DataType::i64:
      return static_cast<double>(load<std::int64_t>(at));
    case DataType::complex32:
      return oriented(load<std::complex<float>>(at));
    case DataType::complex64:
      return oriented(load<Number>(at));
  }
  return std::numeric_limits<double>::quiet_NaN();
}

void View::put(Index row, Index column, Number value) const {
  const std::uintptr_t at = address_of(row, column);
  const double real = value.real();
  switch (type) {
    case DataType::f32:
      return store(at, static_cast<float>(real));
    case DataType::f64:
      return store(at, real);
    case DataType::f16:
      return store(at, to_half(real));
    case DataType::bf16:
      return store(at, to_bfloat(real));
    case DataType::i8:
      return store(at, static_cast<std::int8_t>(std::llrint(real)));
    case DataType::i32:
      return store(at, static_cast<std::int32_t>(std::llrint(real)));
    case DataType::i64:
      return store<std::int64_t>(at, std::llrint(real));
    case DataType::complex32:
      return store(at, std::complex<float>(value));
    case DataType::complex64:
      return store(at, value);
  }
}

Scalar::Scalar(const char* name, const void* pointer, DataType type, bool is_on_device) {
  require_pointer(name, pointer);
  const View view = View::number(pointer, type);
  if (is_on_device) {
    on_device_ = view;
  } else {
    value_ = view.get();
  }
}

View Batch::operator[](Index index) const {
  if (!is_list) return first.moved_by(index * stride);
  const auto* const entry = reinterpret_cast<const void*>(first.address + index * sizeof(void*));
  View view = first;
  std::memcpy(&view.address, reach(entry, sizeof entry), sizeof entry);
  return view;
}

}  // namespace gpuhost::emulator::libraries
