// One search, in four memory spaces. One block of 32 to 1024 threads runs each kernel. Thread t has
// the search.span values from index t * search.span on. It adds 1 to each, which wraps at 65,535,
// and sets found[i] to 1 where value i then equals search.target. It always finishes its span.
// There are at most max_values values, aligned to 16 bytes, and `found` starts as zeros.
#include "kernels.cuh"

// The values and the constants stay in global memory, and the values are incremented in place.
__global__ void search_global(std::uint16_t* values, const Search* search, int* found) {
  // BEGIN SOLUTION
  for (unsigned k = 0; k < search->span; ++k) {
    const unsigned i = threadIdx.x * search->span + k;
    ++values[i];
    if (values[i] == search->target) found[i] = 1;
  }
  // END SOLUTION
}

__constant__ std::uint16_t constant_values[max_values];
__constant__ Search constant_search;

// Only the host can write constant memory. It calls this before search_constant, outside the
// timing.
void copy_to_constant(const std::uint16_t* values, unsigned count, Search search) {
  // BEGIN SOLUTION
  cudaMemcpyToSymbol(constant_values, values, count * sizeof(*values));
  cudaMemcpyToSymbol(constant_search, &search, sizeof(search));
  // END SOLUTION
}

// Constant memory is read-only, so this increments a copy of each value. It is fast where a warp
// reads one address, as with the constants, and slow where its lanes read 32, as with the values.
__global__ void search_constant(int* found) {
  // BEGIN SOLUTION
  for (unsigned k = 0; k < constant_search.span; ++k) {
    const unsigned i = threadIdx.x * constant_search.span + k;
    std::uint16_t copy = constant_values[i];
    ++copy;
    if (copy == constant_search.target) found[i] = 1;
  }
  // END SOLUTION
}

// The block copies the values and the constants to shared memory, and works on them there.
__global__ void search_shared(const std::uint16_t* values, const Search* search, int* found) {
  // BEGIN SOLUTION
  __shared__ __align__(16) std::uint16_t shared_values[max_values];
  __shared__ Search shared_search;

  // Neighbouring threads copy neighbouring 16 bytes. Value by value, the trips to global memory
  // would take far longer than the search.
  const unsigned count = search->span * blockDim.x;
  for (unsigned i = threadIdx.x; i < count / 8; i += blockDim.x) {
    reinterpret_cast<uint4*>(shared_values)[i] = reinterpret_cast<const uint4*>(values)[i];
  }
  if (const unsigned i = count / 8 * 8 + threadIdx.x; i < count) shared_values[i] = values[i];
  if (threadIdx.x == 0) shared_search = *search;
  __syncthreads();

  for (unsigned k = 0; k < shared_search.span; ++k) {
    const unsigned i = threadIdx.x * shared_search.span + k;
    ++shared_values[i];
    if (shared_values[i] == shared_search.target) found[i] = 1;
  }
  // END SOLUTION
}

// Each thread works through its span in chunks of at most 64 values, held in registers. Registers
// have no addresses: an array stays in them only if every index is known when it is compiled, and
// otherwise goes to local memory. The launch bounds keep it to the 64 registers that a thread of
// the largest block can have.
__global__ void __launch_bounds__(1024)
    search_register(const std::uint16_t* values, const Search* search, int* found) {
  // BEGIN SOLUTION
  constexpr unsigned chunk_size = 32;
  const unsigned span = search->span;
  const unsigned target = search->target;

  for (unsigned done = 0; done < span; done += chunk_size) {
    const std::uint16_t* from = values + threadIdx.x * span + done;
    int* flags = found + threadIdx.x * span + done;
    const unsigned left = span - done;

    // Unrolling makes k a constant, and puts all of the chunk's loads in flight at once.
    std::uint16_t chunk[chunk_size];
#pragma unroll
    for (unsigned k = 0; k < chunk_size; ++k) chunk[k] = k < left ? from[k] : 0;
#pragma unroll
    for (unsigned k = 0; k < chunk_size; ++k) {
      ++chunk[k];
      if (k < left && chunk[k] == target) flags[k] = 1;
    }
  }
  // END SOLUTION
}
