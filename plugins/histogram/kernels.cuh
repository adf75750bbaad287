// The ladder. Each kernel adds 1 to counts[values.bin_at(i)] for every i below values.n. The counts
// start at zero, and a block has any number of threads up to 1024.
#pragma once

#include <cuda_runtime.h>

#include "values.hpp"

// These get a thread for each value, rounded up to whole blocks.
__global__ void histogram_global(Values values, unsigned* counts);
__global__ void histogram_shared(Values values, unsigned* counts);

// This one may get any number of blocks. It and histogram_shared have a word of dynamic shared
// memory for each bin.
__global__ void histogram_coarsened(Values values, unsigned* counts);
