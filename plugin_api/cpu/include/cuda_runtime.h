// CUDA on the CPU. Like nvcc's header of this name, it is included before every .cu file.
#pragma once

#include <gpuhost_cpu/atomics.hpp>
#include <gpuhost_cpu/builtins.hpp>
#include <gpuhost_cpu/floats.hpp>
#include <gpuhost_cpu/integers.hpp>
#include <gpuhost_cpu/keywords.hpp>
#include <gpuhost_cpu/launch.hpp>
#include <gpuhost_cpu/missing.hpp>
#include <gpuhost_cpu/runtime.hpp>
#include <gpuhost_cpu/synchronise.hpp>
#include <gpuhost_cpu/variables.hpp>

#include <cassert>
#include <cstdlib>
#include <cstring>
