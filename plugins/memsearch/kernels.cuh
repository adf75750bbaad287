// One block of 32 to 1024 threads runs each kernel. A thread adds 1 to each value of its span,
// which wraps at 65,535, and sets found[i] to 1 where value i then equals the target. `found`
// starts as zeros.
#pragma once

#include <cuda_runtime.h>

#include "search.hpp"

// Only this one changes `values`, since global memory is where it keeps them.
__global__ void search_global(std::uint16_t* values, const Search* search, int* found);

// The host calls this before `search_constant`, outside the timing, with pointers to its own
// memory.
void copy_to_constant(const std::uint16_t* values, unsigned count, Search search);
__global__ void search_constant(int* found);

__global__ void search_shared(const std::uint16_t* values, const Search* search, int* found);
__global__ void search_register(const std::uint16_t* values, const Search* search, int* found);
