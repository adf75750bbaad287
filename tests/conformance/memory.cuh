#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "expect.cuh"

namespace memory {

__device__ int table[4] = {1, 2, 3, 4};

__global__ void increments(int* values, int expected) {
  EXPECT(values[threadIdx.x] == expected);
  ++values[threadIdx.x];
}

inline cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  EXPECT_ON_HOST(cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess);
  return attributes.type;
}

inline void host_memory() {
  int* pinned = nullptr;
  int* mapped = nullptr;
  EXPECT_SUCCESS(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
  EXPECT_SUCCESS(cudaHostGetDevicePointer(&mapped, pinned, 0));
  pinned[0] = pinned[1] = 5;
  increments<<<1, 2>>>(mapped, 5);
  EXPECT_SUCCESS(cudaDeviceSynchronize());
  EXPECT_ON_HOST(pinned[1] == 6 && type_of(pinned + 1) == cudaMemoryTypeHost);
  EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(pinned));
  EXPECT_SUCCESS(cudaFreeHost(pinned));

  // The simulator reads adjacent words for a whole warp and drops those of idle lanes. It keeps to
  // the registered pages, but AddressSanitizer objects unless the vector has room for whole warps.
  std::vector<int> own(128, 7);
  EXPECT_ON_HOST(type_of(own.data()) == cudaMemoryTypeUnregistered);
  EXPECT_ERROR(cudaErrorInvalidValue, cudaHostGetDevicePointer(&mapped, own.data(), 0));
  EXPECT_ERROR(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own.data()));
  EXPECT_SUCCESS(cudaHostRegister(own.data(), 400, cudaHostRegisterMapped));
  EXPECT_ERROR(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own.data(), 400, 0));
  EXPECT_SUCCESS(cudaHostGetDevicePointer(&mapped, own.data(), 0));
  increments<<<1, 100>>>(mapped, 7);
  EXPECT_SUCCESS(cudaDeviceSynchronize());
  EXPECT_ON_HOST(own[99] == 8 && type_of(own.data()) == cudaMemoryTypeHost);
  EXPECT_SUCCESS(cudaHostUnregister(own.data()));
}

// Copies a box of 2 x 2 x 2 bytes into the far corner of one of 3 x 3 x 3.
inline void boxes() {
  cudaPitchedPtr box{};
  const cudaExtent whole = make_cudaExtent(3, 3, 3);
  EXPECT_SUCCESS(cudaMalloc3D(&box, whole));
  EXPECT_ON_HOST(box.pitch == 512 && box.ysize == 3 && type_of(box.ptr) == cudaMemoryTypeDevice);
  EXPECT_SUCCESS(cudaMemset3D(box, '.', whole));

  char small[] = "abcdefgh";
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(small, 2, 2, 2);
  copy.dstPtr = box;
  copy.dstPos = make_cudaPos(1, 1, 1);
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT_SUCCESS(cudaMemcpy3D(&copy));
  copy.extent.width = 3;
  EXPECT_ERROR(cudaErrorInvalidPitchValue, cudaMemcpy3D(&copy));

  char rows[28] = {};
  EXPECT_SUCCESS(cudaMemset2D(box.ptr, box.pitch, '-', 1, 2));
  EXPECT_SUCCESS(cudaMemcpy2D(rows, 3, box.ptr, box.pitch, 3, 9, cudaMemcpyDeviceToHost));
  EXPECT_ON_HOST(std::string_view(rows) == "-..-.........ab.cd....ef.gh");
  EXPECT_SUCCESS(cudaFree(box.ptr));
}

inline void symbols() {
  int values[4] = {};
  const int nine = 9;
  void* address = nullptr;
  std::size_t bytes = 0;
  EXPECT_SUCCESS(cudaGetSymbolAddress(&address, table));
  EXPECT_SUCCESS(cudaGetSymbolSize(&bytes, table));
  EXPECT_SUCCESS(cudaMemset(address, 0, bytes));
  EXPECT_SUCCESS(cudaMemcpyToSymbol(table, &nine, 4, 8));
  EXPECT_SUCCESS(cudaMemcpyFromSymbol(values, static_cast<const void*>(&table), 16));
  EXPECT_ON_HOST(bytes == 16 && values[1] == 0 && values[2] == 9);

  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(&table, values, 4));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("table", values, 4));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaGetSymbolAddress(&address, values));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, values, 4, 16));
  EXPECT_ERROR(cudaErrorInvalidMemcpyDirection,
               cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(address));
}

inline void pools() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  EXPECT_SUCCESS(cudaMemPoolCreate(&pool, &properties));
  const auto bytes = [&](cudaMemPoolAttr attribute) {
    std::uint64_t count = 1;
    EXPECT_SUCCESS(cudaMemPoolGetAttribute(pool, attribute, &count));
    return count;
  };
  int* values = nullptr;
  EXPECT_SUCCESS(cudaMallocFromPoolAsync(&values, 1000, pool, nullptr));
  EXPECT_ON_HOST(bytes(cudaMemPoolAttrUsedMemCurrent) == 1000 &&
                 bytes(cudaMemPoolAttrReservedMemCurrent) >= 1000);
  EXPECT_SUCCESS(cudaMemsetAsync(values, 0, 1000));
  increments<<<1, 250>>>(values, 0);
  EXPECT_SUCCESS(cudaFreeAsync(values, nullptr));
  EXPECT_SUCCESS(cudaStreamSynchronize(nullptr));
  EXPECT_ON_HOST(bytes(cudaMemPoolAttrUsedMemCurrent) == 0 &&
                 bytes(cudaMemPoolAttrUsedMemHigh) == 1000);
  EXPECT_SUCCESS(cudaMemPoolDestroy(pool));
  EXPECT_SUCCESS(cudaDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemPoolDestroy(pool));
}

// CUDA objects to a direction only if that needs the device's memory and is given the host's.
inline void misuse() {
  int host[300] = {};
  int* device = nullptr;
  EXPECT_SUCCESS(cudaMalloc(&device, 1000));
  EXPECT_SUCCESS(cudaMemcpy(device, host, 1000, cudaMemcpyHostToHost));
  EXPECT_SUCCESS(cudaMemcpy(device, device + 1, 4, cudaMemcpyHostToDevice));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemset(host, 0, 4));

  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(host, device + 250, 4, cudaMemcpyDeviceToHost));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemset(device, 0, 1001));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  EXPECT_SUCCESS(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));

  EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(host));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaFree(device + 1));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaFreeHost(device));
  EXPECT_SUCCESS(cudaFree(device));
  EXPECT_ERROR(cudaErrorInvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
}

// More than --check has wide slots for.
inline void many_allocations() {
  std::vector<int*> all(1000);
  for (int*& values : all) EXPECT_SUCCESS(cudaMalloc(&values, 8));
  EXPECT_SUCCESS(cudaMemset(all.back(), 0, 8));
  increments<<<1, 2>>>(all.back(), 0);
  for (int* values : all) EXPECT_SUCCESS(cudaFree(values));
}

inline void run() {
  host_memory();
  boxes();
  symbols();
  pools();
  misuse();
  many_allocations();
}

}  // namespace memory
