#include "host/modules/emulator/runtime/copies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "host/modules/emulator/runtime/analysis.hpp"
#include "host/modules/emulator/runtime/device.hpp"
#include "host/modules/emulator/runtime/engine.hpp"
#include "host/modules/emulator/runtime/memory.hpp"
#include "host/modules/emulator/runtime/pages.hpp"
#include "host/modules/emulator/runtime/refusal.hpp"

namespace gpuhost::emulator {
namespace {

// a * b + c
std::size_t offset_by(std::size_t a, std::size_t b, std::size_t c) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          "the size is more than any memory holds");
  return result;
}

// The analyses know an allocation's name and type, so their words are the better ones.
void check_region(const void* start, std::size_t bytes) {
  const auto lock = lock_events();
  const Place place = device_regions->locate(start, bytes);
  if (place.region == nullptr || place.is_inside) return;
  if (place.region->freed) refuse(cudaErrorInvalidValue, place.region->name + " was freed before");
  refuse(cudaErrorInvalidValue,
         fmt::format("{} bytes from {} on do not fit in its {}", bytes,
                     place.region->element(place.offset), place.region->extent()));
}

// Whose memory one end of a copy is. Managed and pinned memory is `either`, and so is an address of
// which the engine cannot tell.
enum class Owner { host, device, either };

Owner check_bytes(const char* start, std::size_t bytes) {
  require(start != nullptr, "a pointer is null");
  if (analysing()) check_region(start, bytes);
  const std::optional<Allocation> allocation = find_allocation(start);
  if (!allocation) {
    require(storage_of(start) == start && !is_in_pages(start),
            "a pointer is outside every allocation, or was freed before");
    return engine().may_be_variable(start) ? Owner::either : Owner::host;
  }
  const std::size_t offset = storage_of(start) - storage_of(allocation->start);
  if (bytes > allocation->bytes - offset) {
    refuse(cudaErrorInvalidValue,
           fmt::format("{} bytes at offset {} do not fit an allocation of {} bytes", bytes, offset,
                       allocation->bytes));
  }
  return allocation->kind == MemoryKind::device ? Owner::device : Owner::either;
}

// One end of a copy, in bytes.
struct CopyEnd {
  char* start = nullptr;
  std::size_t pitch = 0;
  std::size_t slice_bytes = 0;
  Owner owner = Owner::device;

  char* row(std::size_t y, std::size_t z) const {
    return storage_of(start) + z * slice_bytes + y * pitch;
  }
};

std::optional<ArrayView> view_of(const cudaArray* array, const cudaPitchedPtr& pointer) {
  require(array == nullptr || pointer.ptr == nullptr, "one end is both an array and a pointer");
  if (array == nullptr) return std::nullopt;
  const auto view = find_array != nullptr ? find_array(array) : std::nullopt;
  require(view.has_value(), "the array was not allocated, or was freed before",
          cudaErrorInvalidResourceHandle);
  return view;
}

CopyEnd end_in_array(const ArrayView& array, cudaPos at, cudaExtent extent) {
  require(offset_by(1, at.x, extent.width) <= array.width &&
              offset_by(1, at.y, extent.height) <= array.height &&
              offset_by(1, at.z, extent.depth) <= array.depth,
          "the extent does not fit the array");
  const std::size_t pitch = array.width * array.element_bytes;
  return {array.data + (at.z * array.height + at.y) * pitch + at.x * array.element_bytes, pitch,
          pitch * array.height};
}

CopyEnd end_in_memory(const cudaPitchedPtr& pointer, cudaPos at, cudaExtent bytes) {
  require(pointer.ptr != nullptr, "a pointer is null");
  const bool has_rows = bytes.height > 1 || bytes.depth > 1;
  require(!has_rows || bytes.width <= pointer.pitch, "the width is more than a pitch",
          cudaErrorInvalidPitchValue);
  require(bytes.depth == 1 || bytes.height <= pointer.ysize,
          "the height is more than that of a slice", cudaErrorInvalidPitchValue);
  require(pointer.pitch == 0 || offset_by(1, at.x, bytes.width) <= pointer.pitch,
          "a row goes past its pitch");
  require(pointer.ysize == 0 || offset_by(1, at.y, bytes.height) <= pointer.ysize,
          "the rows go past the end of a slice");
  CopyEnd end{static_cast<char*>(pointer.ptr), pointer.pitch,
              offset_by(pointer.pitch, pointer.ysize, 0)};
  end.start += offset_by(at.z, end.slice_bytes, offset_by(at.y, end.pitch, at.x));
  end.owner =
      check_bytes(end.start, offset_by(bytes.depth - 1, end.slice_bytes,
                                       offset_by(bytes.height - 1, end.pitch, bytes.width)));
  return end;
}

// CUDA finds out by itself where the memory is, and objects only if it needs the device's memory
// and gets the host's.
void check_direction(Owner to, Owner from, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice) {
    require(
        to != Owner::host,
        "cudaMemcpyHostToDevice is given a destination on the host; the destination comes first");
  } else if (kind == cudaMemcpyDeviceToHost) {
    require(from != Owner::host,
            "cudaMemcpyDeviceToHost is given a source on the host; the destination comes first");
  } else if (kind == cudaMemcpyDeviceToDevice) {
    require(to != Owner::host && from != Owner::host,
            "cudaMemcpyDeviceToDevice is given the host's memory");
  }
}

struct CheckedCopy {
  CopyEnd to, from;
  cudaExtent bytes{};
};

CheckedCopy checked(const cudaMemcpy3DParms& copy) {
  const cudaExtent extent = copy.extent;
  if (is_empty(extent)) return {};
  require(static_cast<unsigned>(copy.kind) <= cudaMemcpyDefault, "unknown direction",
          cudaErrorInvalidMemcpyDirection);
  const auto to_array = view_of(copy.dstArray, copy.dstPtr);
  const auto from_array = view_of(copy.srcArray, copy.srcPtr);
  require(!to_array || !from_array || to_array->element_bytes == from_array->element_bytes,
          "the arrays' elements differ in size");
  // With an array at either end, the extent counts its elements.
  const std::size_t unit = to_array     ? to_array->element_bytes
                           : from_array ? from_array->element_bytes
                                        : 1;
  const cudaExtent bytes{offset_by(extent.width, unit, 0), extent.height, extent.depth};
  const CheckedCopy result{to_array ? end_in_array(*to_array, copy.dstPos, extent)
                                    : end_in_memory(copy.dstPtr, copy.dstPos, bytes),
                           from_array ? end_in_array(*from_array, copy.srcPos, extent)
                                      : end_in_memory(copy.srcPtr, copy.srcPos, bytes),
                           bytes};
  check_direction(result.to.owner, result.from.owner, copy.kind);
  return result;
}

char* inside_symbol(const void* symbol, std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const Symbol found = find_symbol(symbol);
  if (offset > found.bytes || bytes > found.bytes - offset) {
    refuse(cudaErrorInvalidValue,
           fmt::format("{} bytes at offset {} do not fit a variable of {} bytes", bytes, offset,
                       found.bytes));
  }
  return static_cast<char*>(found.address) + offset;
}

void require_direction(cudaMemcpyKind kind, cudaMemcpyKind usual) {
  require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          "the direction has the variable on the host", cudaErrorInvalidMemcpyDirection);
}

void make_transfer(const Transfer& transfer, const std::function<void()>& move_bytes) {
  if (transfer.bytes == 0) return;
  as_device_work([&] {
    const long long start = device_nanoseconds();
    move_bytes();
    const double seconds = static_cast<double>(device_nanoseconds() - start) * 1e-9;
    return engine().estimate(transfer).value_or(seconds);
  });
}

}  // namespace

cudaMemcpy3DParms linear_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

cudaMemcpy3DParms copy_of_rows(void* to, std::size_t to_pitch, const void* from,
                               std::size_t from_pitch, std::size_t width, std::size_t height,
                               cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(from), from_pitch, width, height},
          .dstPtr = {to, to_pitch, width, height},
          .extent = {width, height, 1},
          .kind = kind};
}

Symbol find_symbol(const void* symbol) {
  const std::optional<Symbol> found = engine().symbol(symbol);
  if (!found) {
    refuse(cudaErrorInvalidSymbol,
           "this is not a __device__ or __constant__ variable; pass the variable itself, not its "
           "address or its name");
  }
  return *found;
}

cudaMemcpy3DParms copy_to_symbol(const void* symbol, const void* from, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind kind) {
  char* const to = inside_symbol(symbol, offset, bytes);
  require_direction(kind, cudaMemcpyHostToDevice);
  return linear_copy(to, from, bytes, kind);
}

cudaMemcpy3DParms copy_from_symbol(void* to, const void* symbol, std::size_t bytes,
                                   std::size_t offset, cudaMemcpyKind kind) {
  const char* const from = inside_symbol(symbol, offset, bytes);
  require_direction(kind, cudaMemcpyDeviceToHost);
  return linear_copy(to, from, bytes, kind);
}

bool is_on_device(const void* end) {
  const std::optional<Allocation> allocation = find_allocation(end);
  return end == nullptr || (allocation && allocation->kind == MemoryKind::device);
}

void check_copy(const cudaMemcpy3DParms& copy) { checked(copy); }

void do_copy(const cudaMemcpy3DParms& copy) {
  const CheckedCopy ends = checked(copy);
  const cudaExtent bytes = ends.bytes;
  const auto if_on_device = [](const CopyEnd& end) {
    return end.start != nullptr && is_on_device(end.start) ? end.start : nullptr;
  };
  Transfer transfer{if_on_device(ends.to), if_on_device(ends.from),
                    bytes.width * bytes.height * bytes.depth};
  transfer.involves_host = transfer.to == nullptr || transfer.from == nullptr;
  make_transfer(transfer, [&] {
    for (std::size_t z = 0; z < bytes.depth; ++z) {
      for (std::size_t y = 0; y < bytes.height; ++y) {
        if (analysing()) announce_copy(ends.to.row(y, z), ends.from.row(y, z), bytes.width);
        std::memmove(ends.to.row(y, z), ends.from.row(y, z), bytes.width);
      }
    }
  });
}

void check_fill(const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4,
          "an element must have 1, 2 or 4 bytes");
  if (fill.width == 0 || fill.height == 0) return;
  const std::size_t width = offset_by(fill.width, fill.elementSize, 0);
  require(fill.height == 1 || width <= fill.pitch, "the width is more than the pitch");
  const Owner owner =
      check_bytes(static_cast<char*>(fill.dst), offset_by(fill.height - 1, fill.pitch, width));
  require(owner != Owner::host, "the memory is the host's; use memset for that");
}

void do_fill(const cudaMemsetParams& fill) {
  check_fill(fill);
  const std::size_t width = fill.width * fill.elementSize;
  make_transfer({.to = fill.dst, .bytes = width * fill.height}, [&] {
    for (std::size_t y = 0; y < fill.height; ++y) {
      char* const row = storage_of(static_cast<char*>(fill.dst)) + y * fill.pitch;
      if (analysing()) announce_copy(row, nullptr, width);
      if (fill.elementSize == 1) {
        std::memset(row, static_cast<int>(fill.value), width);
        continue;
      }
      for (std::size_t at = 0; at < width; at += fill.elementSize) {
        std::memcpy(row + at, &fill.value, fill.elementSize);
      }
    }
  });
}

}  // namespace gpuhost::emulator
